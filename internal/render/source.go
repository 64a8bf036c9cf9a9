package render

import (
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

type renderer struct {
	app  spec.Application
	env  Environment
	refs map[string]spec.Source
	host *intercept.Host
	// reading counts for all sources together.
	reading *limit.Reading
	// sops serves one source.
	sops *sops.Opener
}

// checkout is a source with its files at hand.
type checkout struct {
	source spec.Source
	files  repository.Files
	// whole is the whole repository, if files shows only what Flux will have of it. Otherwise it is nil.
	whole    fs.FS
	revision string
	// dir is the source's path, cleaned.
	dir       string
	variables variables
}

func (r renderer) source(ctx context.Context, source spec.Source) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	switch {
	case r.app.Flux != nil:
		return r.flux(ctx, source)
	case len(source.Objects) > 0 || source.RepoURL == "":
		return r.inlineObjects(source.Objects)
	case source.Path == "" && source.Chart == "":
		if source.Ref != "" {
			return Result{}, nil
		}
		return Result{Warnings: []string{fmt.Sprintf(
			`The source %s has no path, chart or ref, and renders nothing. The path of a repository's root is ".".`,
			repository.DisplayURL(source.RepoURL))}}, nil
	}
	c, err := r.checkOut(ctx, source)
	if err != nil {
		return Result{}, err
	}
	resolved := Resolved{Revision: c.revision}
	result, err := r.withProgramOrTool(ctx, c, &resolved)
	if err != nil {
		return Result{}, err
	}
	resolved.Unfilled = plugin.FindUnfilled(result.Manifests)
	lacksVault := c.source.Plugin != nil && resolved.Tool != Plugin
	if lacksVault || len(resolved.Unfilled) > 0 {
		result.Gaps = append(result.Gaps, vaultGap(resolved.Unfilled))
	}
	resolved.Manifests = result.Manifests
	resolved.HasSkipped = len(result.Skipped) > 0
	result.Sources = []Resolved{resolved}
	return result, nil
}

// withProgramOrTool asks the plugins first, as Argo CD does.
func (r renderer) withProgramOrTool(ctx context.Context, c checkout, resolved *Resolved) (Result, error) {
	program, err := r.programFor(c)
	switch {
	case err != nil:
		return Result{}, err
	case program != nil:
		resolved.Source, resolved.Tool = c.source, Plugin
		return templated(r.plugin(ctx, c, *program))
	case c.source.Plugin != nil && plugin.IsVault(*c.source.Plugin):
		return r.withoutVault(ctx, c, resolved)
	}
	return r.withTool(ctx, c, resolved)
}

func (r renderer) withTool(ctx context.Context, c checkout, resolved *Resolved) (Result, error) {
	tool, err := toolOf(c)
	if err != nil {
		return Result{}, err
	}
	resolved.Source, resolved.Tool = c.source, tool
	return r.asFluxHasIt(c, tool, func(c checkout) (Result, error) {
		switch tool {
		case Helm:
			return templated(r.helm(ctx, c, resolved))
		case Kustomize:
			// A kustomization may hold charts.
			return templated(r.kustomize(ctx, c))
		}
		return r.plainDirectory(ctx, c)
	})
}

// templated marks a result's objects as the output of templates or of a program.
func templated(result Result, err error) (Result, error) {
	for i := range result.Manifests {
		result.Manifests[i].Templated = true
	}
	return result, err
}

func (r renderer) inlineObjects(texts []string) (Result, error) {
	var result Result
	for i, text := range texts {
		name := fmt.Sprintf("objects[%d]", i)
		opened, err := r.sops.Open(sops.Manifests, name, []byte(text))
		if err != nil {
			return Result{}, err
		}
		manifests, err := object.Decode(name, opened)
		if err != nil {
			return Result{}, err
		}
		result.Manifests = append(result.Manifests, manifests...)
	}
	return result, nil
}

func (r renderer) checkOut(ctx context.Context, source spec.Source) (checkout, error) {
	files, revision, err := r.fetch(ctx, source)
	if err != nil {
		return checkout{}, err
	}
	c := checkout{files: files, revision: revision, variables: variablesOf(r.app, source, revision)}
	if source.Chart != "" {
		// As in Argo CD, a path beside a chart has no effect.
		source.Path = "."
	}
	if path.IsAbs(source.Path) {
		return checkout{}, hint.With(fmt.Errorf("the path %s is absolute", source.Path),
			`Give the path from the repository's root, or "." for the root itself.`)
	}
	if c.dir, err = repository.Join(".", source.Path); err != nil {
		return checkout{}, err
	}
	if err := c.files.RequireDirectory(c.dir); err != nil {
		return checkout{}, hint.With(err, "Set the source's path to a directory that exists at this revision.")
	}
	c.source, err = withOverrideFiles(withoutEmptyBlocks(source), c.files, c.dir, r.app.Name)
	return c, err
}
