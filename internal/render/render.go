// Package render turns an application's sources into objects, by Argo CD's
// rules. It reads only through fs.FS: it opens no file or connection of its own
// and runs no program.
package render

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/quiet"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// Snapshot is the files of a repository at one revision.
type Snapshot struct {
	// FS is confined to the repository, and follows symbolic links as os.Root
	// does. It should implement fs.ReadLinkFS, for the rules about links to hold.
	FS fs.FS
	// Revision is "" for a plain directory.
	Revision string
}

// Fetcher supplies repositories. It pins and caches them, since one render may
// ask for the same one many times.
type Fetcher interface {
	Fetch(ctx context.Context, repoURL, targetRevision string) (Snapshot, error)
	SameRepository(a, b string) bool
}

// Capabilities are what a chart may know about its destination. Empty fields
// stand for Helm's default APIs and the Kubernetes version of client-go.
type Capabilities struct {
	// KubeVersion is such as "v1.34.3" or "v1.34.3-eks-1".
	KubeVersion string
	// APIVersions are such as "apps/v1" and "apps/v1/Deployment".
	APIVersions []string
}

// Environment is everything outside the application that a render depends on.
type Environment struct {
	Fetcher      Fetcher
	Capabilities Capabilities
}

// Result is what an application's sources say.
type Result struct {
	// Manifests are in source order, with namespaces and duplicates as written.
	Manifests []object.Manifest
	// Warnings are whole sentences.
	Warnings []string
	Skipped  []Skipped
	// UsedCapabilities tells that a chart may render differently on a cluster
	// with other APIs.
	UsedCapabilities bool
}

// Skipped is a YAML file of a directory that does not look like a manifest.
type Skipped struct {
	File string
	// Cause is object.ErrNoKind, wrapped, unless the file is invalid YAML.
	Cause error
}

// Application renders every source of app. It is safe for concurrent use.
func Application(ctx context.Context, app spec.Application, env Environment) (Result, error) {
	quiet.Libraries()
	refs, err := referencesOf(app.Sources)
	if err != nil {
		return Result{}, err
	}
	r := renderer{app: app, env: env, refs: refs}
	var all Result
	for i, source := range app.Sources {
		result, err := r.guarded(ctx, source)
		if err != nil {
			if len(app.Sources) > 1 {
				err = fmt.Errorf("sources[%d]: %w", i, err)
			}
			return Result{}, err
		}
		all.add(result)
	}
	return all, nil
}

func (r *Result) add(other Result) {
	r.Manifests = append(r.Manifests, other.Manifests...)
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.UsedCapabilities = r.UsedCapabilities || other.UsedCapabilities
	for _, warning := range other.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// guarded renders a source, and survives the panics that odd input causes in
// the libraries.
func (r renderer) guarded(ctx context.Context, source spec.Source) (result Result, err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		// Only the runtime's own messages are sure to hold no input.
		failure := errors.New("a library refused its input")
		if fault, ok := cause.(runtime.Error); ok {
			failure = fault
		}
		err = hint.With(fmt.Errorf("%s: rendering stopped: %w", source.Path, failure),
			"Render the source with helm, kustomize or jsonnet. If that works, report this as a bug in the provider.")
	}()
	return r.source(ctx, source)
}
