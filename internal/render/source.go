package render

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

type renderer struct {
	app  spec.Application
	env  Environment
	refs map[string]spec.Source
}

// checkout is a source with its files at hand.
type checkout struct {
	source   spec.Source
	files    repository.Files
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
	case len(source.Objects) > 0 || source.RepoURL == "":
		return inlineObjects(source.Objects)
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
	tool, err := toolOf(c)
	if err != nil {
		return Result{}, err
	}
	switch tool {
	case helmTool:
		return r.helm(ctx, c)
	case kustomizeTool:
		return r.kustomize(ctx, c)
	default:
		return plainDirectory(ctx, c)
	}
}

func inlineObjects(texts []string) (Result, error) {
	var result Result
	for i, text := range texts {
		manifests, err := object.Decode(fmt.Sprintf("objects[%d]", i), []byte(text))
		if err != nil {
			return Result{}, err
		}
		result.Manifests = append(result.Manifests, manifests...)
	}
	return result, nil
}

func (r renderer) checkOut(ctx context.Context, source spec.Source) (checkout, error) {
	snapshot, err := r.fetch(ctx, source)
	if err != nil {
		return checkout{}, err
	}
	c := checkout{
		files:     repository.Files{FS: snapshot.FS},
		revision:  snapshot.Revision,
		variables: variablesOf(r.app, source, snapshot.Revision),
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

// fetch is where a source of any kind becomes files.
func (r renderer) fetch(ctx context.Context, source spec.Source) (Snapshot, error) {
	const next = "Put the chart or the manifests in a git repository or a directory, and name them with path."
	switch {
	case source.Chart != "":
		return Snapshot{}, hint.With(fmt.Errorf("chart %s: charts from a Helm repository are not supported yet", source.Chart), next)
	case strings.HasPrefix(strings.ToLower(source.RepoURL), "oci://"):
		return Snapshot{}, hint.With(errors.New("oci:// sources are not supported yet"), next)
	}
	return r.env.Fetcher.Fetch(ctx, source.RepoURL, source.TargetRevision)
}
