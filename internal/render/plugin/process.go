package plugin

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const (
	// keptStderr is how much of a program's standard error is kept, and shownStderr how much of that is shown.
	keptStderr  = 1 << 20
	shownStderr = 2000
)

// process is where, and with what, a plugin's commands run.
type process struct {
	// top is the temporary directory, which holds dir.
	top, dir string
	env      []string
	// secrets are kept out of messages.
	secrets []string
}

// cleanEnvironment has nothing of this process's but where programs are.
func cleanEnvironment(home, temporary string) []string {
	// A relative entry would be a directory of the source.
	isRelative := func(dir string) bool { return !filepath.IsAbs(dir) }
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isRelative)
	env := []string{"PATH=" + strings.Join(dirs, string(os.PathListSeparator)), "HOME=" + home, "TMPDIR=" + temporary}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+home, "TMP="+temporary, "TEMP="+temporary)
	}
	return env
}

// run returns what a command prints. It leaves none of the command's processes behind.
func (p process) run(ctx context.Context, command []string) ([]byte, error) {
	program, err := locate(command[0])
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &cappedBuffer{most: limit.Output, onFull: func() {
		stop(limit.Exceeded("it prints more than %s", limit.MiB(limit.Output)))
	}}
	stderr := &cappedBuffer{most: keptStderr, onFull: func() {}}
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Dir, cmd.Env = p.dir, p.env
	cmd.Stdout, cmd.Stderr = output, stderr
	cmd.WaitDelay = 5 * time.Second
	source.Detach(cmd)
	err = cmd.Run()
	if cmd.Process != nil && runtime.GOOS != "windows" {
		_ = cmd.Cancel() // It fails if nothing is left of the process group.
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, exec.ErrWaitDelay):
		return nil, hint.With(errors.New("it has ended, and a process that it started may still be printing"),
			"Have it wait for its processes, or send their output elsewhere.")
	case err != nil:
		message := strings.Join(strings.Fields(object.RedactTexts(stderr.kept.String(), p.secrets)), " ")
		// The same fault has to give the same message, whatever copy it is found in.
		message = strings.ReplaceAll(message, p.top, "")
		message = strings.ToValidUTF8(message[max(0, len(message)-shownStderr):], "")
		return nil, hint.With(errors.New(strings.TrimSuffix(err.Error()+": "+message, ": ")),
			"Run the command in the source's directory. It gets only Argo CD's variables, PATH, an empty HOME and its env.")
	}
	return output.kept.Bytes(), nil
}

// cappedBuffer drops what would make it longer than most.
type cappedBuffer struct {
	kept   bytes.Buffer
	most   int
	onFull func()
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.kept.Len()+len(data) > b.most {
		b.onFull()
		return len(data), nil
	}
	return b.kept.Write(data)
}
