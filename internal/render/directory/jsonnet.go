package directory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/google/go-jsonnet"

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
	vm.ErrorFormatter = errorFormatter{ErrorFormatter: vm.ErrorFormatter, file: file, imports: imports, variables: slices.Concat(inputs.ExtVars, inputs.TLAs)}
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
