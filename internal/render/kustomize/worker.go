package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/isolate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/quiet"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// workers do all of the library's work but parsing.
var workers = isolate.Define("Kustomize", work)

// order has one of its three tasks. Only a build asks questions.
type order struct {
	Build *buildTask
	Patch *patchTask
	Merge *mergeTask

	UsesOpenAPI bool
}

type buildTask struct {
	Dir     string
	Reorder krusty.ReorderOption
	// LoadsOutside turns off the library's own check. Every path has been checked to stay in its repository.
	LoadsOutside bool
}

// mergeTask is for two YAML documents.
type mergeTask struct{ Strong, Weak string }

type outcome struct {
	// Documents are a build's objects as JSON, what patchTask describes, or the result of a merge.
	Documents [][]byte
	Failure   string
	// FailedPatch counts from 1.
	FailedPatch int
	IsTooLarge  bool

	size int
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

// work runs in a worker.
func work(o order, ask func(question) answer) (result outcome) {
	quiet.Libraries()
	err := withSchema(o.UsesOpenAPI, func() error {
		switch {
		case o.Build != nil:
			return o.Build.run(ask, &result)
		case o.Patch != nil:
			return o.Patch.run(&result)
		}
		merged, err := merge2.MergeStrings(o.Merge.Strong, o.Merge.Weak, false, kyaml.MergeOptions{})
		result.Documents = [][]byte{[]byte(merged)}
		return err
	})
	if err != nil {
		result.Documents = nil
		result.Failure = cmp.Or(err.Error(), "the build fails")
	}
	return result
}

// add fails once the documents are too large together.
func (o *outcome) add(document []byte) error {
	o.Documents = append(o.Documents, document)
	o.size += len(document)
	if o.size > limit.Output {
		o.IsTooLarge = true
		return limit.ErrExceeded
	}
	return nil
}

func (t buildTask) run(files askedFiles, result *outcome) error {
	options := krusty.MakeDefaultOptions()
	options.Reorder = t.Reorder
	if t.LoadsOutside {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := krusty.MakeKustomizer(options).Run(files, t.Dir)
	if err != nil {
		return err
	}
	for _, resource := range resources.Resources() {
		document, err := resource.MarshalJSON()
		if err != nil {
			return fmt.Errorf("the %s %s: %w", resource.GetKind(), resource.GetName(), err)
		}
		if err := result.add(document); err != nil {
			return err
		}
	}
	return nil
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
