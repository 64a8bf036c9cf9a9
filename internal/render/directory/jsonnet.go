package directory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

func evaluateJsonnet(files repository.Files, dir, file string, inputs *spec.Jsonnet) ([]object.Manifest, error) {
	if inputs == nil {
		inputs = &spec.Jsonnet{}
	}
	imports := &importer{files: files, searchPath: []string{dir}, read: map[string]jsonnet.Contents{}}
	for _, lib := range inputs.Libs {
		libDir, err := repository.Join(".", lib)
		if err != nil {
			return nil, fmt.Errorf("jsonnet libs: %w", err)
		}
		imports.searchPath = slices.Insert(imports.searchPath, 0, libDir)
	}
	vm := jsonnet.MakeVM()
	vm.Importer(imports)
	vm.SetTraceOut(io.Discard)
	vm.ErrorFormatter = errorFormatter{ErrorFormatter: vm.ErrorFormatter, file: file, imports: imports}
	setVariables(inputs.ExtVars, vm.ExtVar, vm.ExtCode)
	setVariables(inputs.TLAs, vm.TLAVar, vm.TLACode)

	text, err := vm.EvaluateFile(file)
	if err != nil {
		return nil, hint.With(err, "Correct the Jsonnet there, or the directory's ext_vars, tlas and libs.")
	}
	origin := object.Origin{File: file}
	value, err := object.Document{Text: []byte(text), Origin: origin}.Value()
	if err != nil {
		return nil, err
	}
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	var manifests []object.Manifest
	for _, item := range items {
		found, err := object.FromValue(item, origin)
		if err != nil {
			return nil, hint.With(fmt.Errorf("%s: %w", file, object.ErrNoKind),
				"A .jsonnet file must yield one Kubernetes object, or a flat array of them. Name a library .libsonnet.")
		}
		manifests = append(manifests, found...)
	}
	return manifests, nil
}

func setVariables(variables []spec.JsonnetVariable, setString, setCode func(name, value string)) {
	for _, variable := range variables {
		if variable.Code {
			setCode(variable.Name, variable.Value)
		} else {
			setString(variable.Name, variable.Value)
		}
	}
}

// importer looks beside the importing file, then along its search path.
type importer struct {
	files      repository.Files
	searchPath []string
	// read is kept since the VM demands the same Contents for the same file.
	read map[string]jsonnet.Contents
}

func (i *importer) Import(from, name string) (jsonnet.Contents, string, error) {
	if path.IsAbs(name) {
		return jsonnet.Contents{}, "", fmt.Errorf("the import %s is absolute", name)
	}
	var firstFailure error
	for _, dir := range append([]string{path.Dir(from)}, i.searchPath...) {
		file, err := repository.Join(dir, name)
		if err == nil {
			if err = i.load(file); !errors.Is(err, fs.ErrNotExist) {
				return i.read[file], file, err
			}
		}
		if firstFailure == nil {
			firstFailure = err
		}
	}
	return jsonnet.Contents{}, "", firstFailure
}

func (i *importer) load(file string) error {
	if _, done := i.read[file]; done {
		return nil
	}
	data, err := i.files.Read(file)
	if err == nil {
		i.read[file] = jsonnet.MakeContentsRaw(data)
	}
	return err
}

// errorFormatter gives the innermost place in the repository and the cause,
// without the trace and the text of the program.
type errorFormatter struct {
	jsonnet.ErrorFormatter
	file    string
	imports *importer
}

var (
	// A syntax error, also one in an imported file, starts with its place.
	syntaxErrorPlace = regexp.MustCompile(`^(\S+?):\(?(\d+):[\d:()-]+ `)
	quotedText       = regexp.MustCompile(`(?s)".*"|'.*'`)
	// These messages of the standard library go on with the values at fault.
	valueMessage = regexp.MustCompile(`(?s)(Assertion failed|Unknown escape sequence|failed to (?:parse|decode)[^:]*|Not a base64 encoded string).*`)
)

func (f errorFormatter) Format(err error) string {
	place, cause := f.file, err.Error()
	if failure, ok := errors.AsType[jsonnet.RuntimeError](err); ok {
		cause = failure.Msg
		for _, frame := range failure.StackTrace {
			if file := fileOf(frame.Loc); f.isInRepository(file) {
				place = object.Origin{File: file, Line: frame.Loc.Begin.Line}.String()
			}
		}
	}
	if match := syntaxErrorPlace.FindStringSubmatch(cause); match != nil {
		place, cause = match[1]+":"+match[2], cause[len(match[0]):]
	}
	cause = valueMessage.ReplaceAllString(cause, "$1")
	cause, _, _ = strings.Cut(quotedText.ReplaceAllString(cause, "(hidden)"), "\n")
	return place + ": Jsonnet: " + cause
}

func (f errorFormatter) isInRepository(file string) bool {
	_, found := f.imports.read[file]
	return found
}

func fileOf(location ast.LocationRange) string {
	if location.File != nil {
		return string(location.File.DiagnosticFileName)
	}
	return location.FileName
}
