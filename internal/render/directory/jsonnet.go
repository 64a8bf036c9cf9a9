package directory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

func evaluateJsonnet(
	ctx context.Context, files repository.Files, dir, file string, inputs *spec.Jsonnet,
) ([]object.Manifest, error) {
	if inputs == nil {
		inputs = &spec.Jsonnet{}
	}
	job := program{File: file, SearchPath: []string{dir}, ExtVars: inputs.ExtVars, TLAs: inputs.TLAs}
	for _, lib := range inputs.Libs {
		libDir, err := repository.Join(".", lib)
		if err != nil {
			return nil, fmt.Errorf("jsonnet libs: %w", err)
		}
		job.SearchPath = slices.Insert(job.SearchPath, 0, libDir)
	}
	result, err := evaluations.Run(ctx, job, func(name string) (imported, error) { return importFile(files, name) })
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case result.IsTooLarge:
		return nil, fmt.Errorf("%s: %w", file, limit.Exceeded("it prints more than %s", limit.MiB(limit.Output)))
	case result.Failure != "":
		return nil, hint.With(errors.New(result.Failure),
			"Correct the Jsonnet there, or the directory's ext_vars, tlas and libs.")
	}
	origin := object.Origin{File: file}
	value, err := object.Document{Text: []byte(result.JSON), Origin: origin}.Value()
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

// importFile answers a worker. A limit, or code that is not text, ends the evaluation.
// Jsonnet reports any other failure at the import.
func importFile(files repository.Files, name string) (imported, error) {
	data, err := files.Read(name)
	// A file that is not code may be wanted byte for byte.
	isCode := slices.Contains([]string{".jsonnet", ".libsonnet", ".json"}, path.Ext(name))
	if err == nil && isCode {
		data, err = object.ReadText(files.Name(name), data)
	}
	switch {
	case errors.Is(err, limit.ErrExceeded), errors.Is(err, object.ErrNotText):
		return imported{}, err
	case err != nil:
		return imported{Failure: err.Error(), IsMissing: errors.Is(err, fs.ErrNotExist)}, nil
	}
	return imported{Data: data}, nil
}
