package directory

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// errorFormatter gives the innermost place in the repository and the cause,
// without the trace, the program's text or its values, which may be a Secret's.
type errorFormatter struct {
	jsonnet.ErrorFormatter
	file      string
	imports   *importer
	variables []spec.JsonnetVariable
}

var (
	// A syntax error, also one in an imported file, starts with its place.
	syntaxErrorPlace = regexp.MustCompile(`^(\S+?):\(?(\d+):[\d:()-]+ `)
	quotedText       = regexp.MustCompile(`(?s)".*"|\B'.*'`)
	// Other messages of the standard library can print its arguments.
	valueFreeCause = regexp.MustCompile(`^(Unexpected type \w+(, expected \w+)?|` +
		`max stack frames exceeded|Assertion failed|` +
		`(Missing argument|Undefined external variable|Field does not exist): .*|(Too many|Not enough) values to format)`)
)

func (f errorFormatter) Format(err error) string {
	place := f.file
	cause := err.Error()
	inLibrary := false
	if failure, ok := errors.AsType[jsonnet.RuntimeError](err); ok {
		cause = failure.Msg
		for _, frame := range failure.StackTrace {
			file := fileOf(frame.Loc)
			program, inRepository := f.imports.read[file]
			inLibrary = !inRepository || callsLibrary(program.String(), frame.Loc.Begin)
			if inRepository {
				place = object.Origin{File: file, Line: frame.Loc.Begin.Line}.String()
			}
		}
	}
	if match := syntaxErrorPlace.FindStringSubmatch(cause); match != nil {
		place = match[1] + ":" + match[2]
		cause = cause[len(match[0]):]
	} else if inLibrary {
		cause = cmp.Or(valueFreeCause.FindString(cause), "a function cannot work with its arguments")
	}
	cause, _, _ = strings.Cut(quotedText.ReplaceAllString(f.withoutVariables(cause), "(hidden)"), "\n")
	return place + ": Jsonnet: " + cause
}

func (f errorFormatter) withoutVariables(message string) string {
	const shortest = 3
	var pairs []string
	for _, variable := range f.variables {
		if len(variable.Value) >= shortest {
			pairs = append(pairs, variable.Value, "(the value of "+variable.Name+")")
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// callsLibrary reports whether the code at a location calls std. The library's functions
// that are written in Go leave no frame of their own in a trace.
func callsLibrary(program string, at ast.Location) bool {
	lines := strings.Split(program, "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return false
	}
	line := lines[at.Line-1]
	if at.Column < 1 || at.Column > len(line) {
		return false
	}
	return strings.HasPrefix(line[at.Column-1:], "std.")
}

func fileOf(location ast.LocationRange) string {
	if location.File != nil {
		return string(location.File.DiagnosticFileName)
	}
	return location.FileName
}
