package directory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/google/go-jsonnet"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/isolate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

var evaluations = isolate.Define("Jsonnet", evaluate)

type program struct {
	File          string
	SearchPath    []string
	ExtVars, TLAs []spec.JsonnetVariable
}

type evaluation struct {
	JSON, Failure string
	IsTooLarge    bool
}

// imported is the answer to a worker that asks for a file.
type imported struct {
	Data      []byte
	Failure   string
	IsMissing bool
}

// evaluate runs in a worker.
func evaluate(p program, ask func(file string) imported) evaluation {
	imports := &importer{ask: ask, searchPath: p.SearchPath, read: map[string]jsonnet.Contents{}}
	vm := jsonnet.MakeVM()
	vm.Importer(imports)
	vm.SetTraceOut(io.Discard)
	vm.ErrorFormatter = errorFormatter{
		ErrorFormatter: vm.ErrorFormatter,
		file:           p.File,
		imports:        imports,
		variables:      slices.Concat(p.ExtVars, p.TLAs),
	}
	setVariables(p.ExtVars, vm.ExtVar, vm.ExtCode)
	setVariables(p.TLAs, vm.TLAVar, vm.TLACode)
	text, err := vm.EvaluateFile(p.File)
	switch {
	case err != nil:
		return evaluation{Failure: err.Error()}
	case len(text) > limit.Output:
		return evaluation{IsTooLarge: true}
	}
	return evaluation{JSON: text}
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
	ask        func(file string) imported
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
			err = i.load(file)
			if !errors.Is(err, fs.ErrNotExist) {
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
	found := i.ask(file)
	if found.Failure != "" {
		return importError{found}
	}
	i.read[file] = jsonnet.MakeContentsRaw(found.Data)
	return nil
}

type importError struct{ imported }

func (e importError) Error() string        { return e.Failure }
func (e importError) Is(target error) bool { return e.IsMissing && target == fs.ErrNotExist }
