// Package quiet keeps Helm and Kustomize out of the standard logger. They have
// no setting for it, and what they log can hold values and whole objects.
package quiet

import (
	"errors"
	"io"
	"log"
	"runtime"
	"strings"
	"sync"
)

// ErrFatal is the panic that takes the place of a library's log.Fatal, which
// would end the process.
var ErrFatal = errors.New("an object is malformed")

var installing sync.Mutex

// Libraries drops the libraries' lines from now on, and passes all others. Call
// it before each use of them, since other code may have set the logger's output.
func Libraries() {
	installing.Lock()
	defer installing.Unlock()
	output := log.Writer()
	if _, installed := output.(filter); !installed {
		log.SetOutput(filter{output})
	}
}

type filter struct{ next io.Writer }

func (f filter) Write(line []byte) (int, error) {
	logFunction, caller := logCall()
	if !strings.HasPrefix(caller, "helm.sh/helm/") && !strings.HasPrefix(caller, "sigs.k8s.io/kustomize/") {
		return f.next.Write(line)
	}
	if strings.HasPrefix(logFunction, "log.Fatal") {
		panic(ErrFatal)
	}
	return len(line), nil
}

// logCall returns the function of package log or slog that is running, and its caller.
func logCall() (logFunction, caller string) {
	var stack [16]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for {
		frame, more := frames.Next()
		switch {
		case strings.HasPrefix(frame.Function, "log."), strings.HasPrefix(frame.Function, "log/slog."):
			logFunction = frame.Function
		case logFunction != "":
			return logFunction, frame.Function
		}
		if !more {
			return "", ""
		}
	}
}
