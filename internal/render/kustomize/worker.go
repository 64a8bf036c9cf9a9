package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/isolate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/quiet"
)

var builds = isolate.Define("Kustomize", build)

type order struct {
	Dir         string
	Reorder     krusty.ReorderOption
	UsesOpenAPI bool
}

type built struct {
	// Documents are the objects, as JSON.
	Documents  [][]byte
	Failure    string
	IsTooLarge bool
}

// question asks the workspace for a file's contents, or else for where a path leads.
type question struct {
	Name   string
	IsRead bool
}

type answer struct {
	Data              []byte
	Resolved, Failure string
	IsDir             bool
}

// build runs in a worker.
func build(o order, ask func(question) answer) (result built) {
	quiet.Libraries()
	err := withSchema(context.Background(), o.UsesOpenAPI, func() error {
		options := krusty.MakeDefaultOptions()
		options.Reorder = o.Reorder
		resources, err := krusty.MakeKustomizer(options).Run(askedFiles(ask), o.Dir)
		if err != nil {
			return err
		}
		size := 0
		for _, resource := range resources.Resources() {
			document, err := resource.MarshalJSON()
			if err != nil {
				return fmt.Errorf("the %s %s: %w", resource.GetKind(), resource.GetName(), err)
			}
			if size += len(document); size > limit.Output {
				result = built{IsTooLarge: true}
				return nil
			}
			result.Documents = append(result.Documents, document)
		}
		return nil
	})
	if err != nil {
		return built{Failure: cmp.Or(err.Error(), "the build fails")}
	}
	return result
}

// askedFiles is the workspace as the library sees it, read-only.
type askedFiles func(question) answer

var errUnsupported = fmt.Errorf("a build only reads single files: %w", errors.ErrUnsupported)

func (ask askedFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	switch a := ask(question{Name: name}); {
	case a.Failure != "":
		return "", "", errors.New(a.Failure)
	case a.IsDir:
		return filesys.ConfirmedDir(filepath.FromSlash(a.Resolved)), "", nil
	default:
		return filesys.ConfirmedDir(filepath.FromSlash(path.Dir(a.Resolved))), path.Base(a.Resolved), nil
	}
}

func (ask askedFiles) ReadFile(name string) ([]byte, error) {
	a := ask(question{Name: name, IsRead: true})
	if a.Failure != "" {
		return nil, errors.New(a.Failure)
	}
	// An empty file is not an absent one, which gob does not tell apart.
	return append([]byte{}, a.Data...), nil
}

func (ask askedFiles) Exists(name string) bool { return ask(question{Name: name}).Failure == "" }
func (ask askedFiles) IsDir(name string) bool  { return ask(question{Name: name}).IsDir }

func (askedFiles) Create(string) (filesys.File, error)  { return nil, errUnsupported }
func (askedFiles) Open(string) (filesys.File, error)    { return nil, errUnsupported }
func (askedFiles) ReadDir(string) ([]string, error)     { return nil, errUnsupported }
func (askedFiles) Glob(string) ([]string, error)        { return nil, errUnsupported }
func (askedFiles) Walk(string, filepath.WalkFunc) error { return errUnsupported }
func (askedFiles) Mkdir(string) error                   { return errUnsupported }
func (askedFiles) MkdirAll(string) error                { return errUnsupported }
func (askedFiles) RemoveAll(string) error               { return errUnsupported }
func (askedFiles) WriteFile(string, []byte) error       { return errUnsupported }
