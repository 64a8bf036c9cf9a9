// Package render turns an application's sources into objects, by Argo CD's
// rules. It reads only through fs.FS: it opens no connection of its own, and
// runs no program but this one and the plugins that its caller names.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/directory"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/quiet"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Result is what an application's sources say.
type Result struct {
	// Manifests are in source order, with namespaces and duplicates as written.
	Manifests []object.Manifest
	// Warnings are whole sentences.
	Warnings []string
	Skipped  []Skipped
	// Gaps are the parts that Manifests lacks, or has in another form than they will be applied in.
	Gaps []gap.Gap
	// UsedCapabilities tells that a chart may render differently on a cluster
	// with other APIs.
	UsedCapabilities bool
	// Generated tells that a template asked for a generated value.
	Generated bool
	// UsedSensitiveValues tells that a Helm source took the sensitive values.
	UsedSensitiveValues bool
	// Encrypted holds a digest of each encrypted file that was opened.
	Encrypted []string
	// Sources has one entry for each of the application's.
	Sources []Resolved
}

// Skipped is a YAML file of a directory that does not look like a manifest.
type Skipped = directory.Skipped

// Application renders every source of app. It is safe for concurrent use.
func Application(ctx context.Context, app spec.Application, env Environment) (Result, error) {
	quiet.Libraries()
	refs, err := referencesOf(app.Sources)
	if err != nil {
		return Result{}, err
	}
	host := &intercept.Host{Lookup: env.Lookup, Generator: env.Generator, Real: env.Real, Trace: env.Trace}
	r := renderer{app: app, env: env, refs: refs, host: host, reading: &limit.Reading{}}
	var all Result
	var size int64
	for i, source := range app.Sources {
		result, err := r.guarded(ctx, source)
		if err != nil {
			if len(app.Sources) > 1 {
				err = fmt.Errorf("sources[%d]: %w", i, err)
			}
			return Result{}, err
		}
		for _, manifest := range result.Manifests {
			// Its nesting was checked when it was parsed.
			objectSize, _ := limit.Size(manifest.Object, limit.SourceBytes)
			size += objectSize
			if size > limit.SourceBytes {
				return Result{}, limit.Exceeded("the application's objects have more than %s", limit.MiB(limit.SourceBytes))
			}
		}
		if result.Sources == nil {
			result.Sources = []Resolved{{Source: source}}
		}
		all.add(result)
	}
	return all, nil
}

func (r *Result) add(other Result) {
	r.Manifests = append(r.Manifests, other.Manifests...)
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.Gaps = append(r.Gaps, other.Gaps...)
	r.Encrypted = append(r.Encrypted, other.Encrypted...)
	r.Sources = append(r.Sources, other.Sources...)
	r.UsedCapabilities = r.UsedCapabilities || other.UsedCapabilities
	r.Generated = r.Generated || other.Generated
	r.UsedSensitiveValues = r.UsedSensitiveValues || other.UsedSensitiveValues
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
		if fault, ok := cause.(runtime.Error); ok && !r.env.Real {
			failure = fault
		}
		err = hint.With(fmt.Errorf("%s: rendering stopped: %w", cmp.Or(source.Chart, source.Path), failure),
			"Render the source with helm, kustomize or jsonnet. If that works, report this as a bug in the provider.")
	}()
	r.sops = sops.NewOpener(ctx, r.env.SOPS)
	result, err = r.source(ctx, source)
	r.noteEncrypted(&result)
	return result, err
}
