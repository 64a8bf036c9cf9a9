package render

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
)

func (r renderer) kustomize(ctx context.Context, c checkout) (Result, error) {
	edits := orEmpty(c.source.Kustomize)
	edits.Images = c.variables.expandList(edits.Images)
	edits.CommonLabels = c.variables.expandValues(edits.CommonLabels)
	if edits.CommonAnnotationsEnvsubst {
		edits.CommonAnnotations = c.variables.expandValues(edits.CommonAnnotations)
	}
	build := r.env.Settings.Build(edits.Version)
	output, err := kustomize.Build(ctx, c.files, c.dir, kustomize.Options{
		Edits:   edits,
		Build:   build,
		SOPS:    r.sops,
		Cluster: r.cluster().With(edits.KubeVersion, edits.APIVersions),
		Remotes: remotes{r},
		Pull:    r.pull,
		Host:    r.host,

		HelmVersion: r.env.HelmVersion,
		IsForFlux:   r.env.IsForFlux,
	})
	if len(build.Unheeded) > 0 {
		output.Warnings = append(output.Warnings, warncode.FieldWithoutEffect.Label(
			"Of Argo CD's kustomize.buildOptions, these are not acted on: "+strings.Join(build.Unheeded, ", ")+"."))
	}
	return resultOf(output), err
}

// remotes sends Kustomize's remote bases through the application's Fetcher.
type remotes struct{ renderer }

func (r remotes) Fetch(ctx context.Context, repoURL, revision string) (fs.FS, error) {
	snapshot, err := r.env.Fetcher.Fetch(ctx, repoURL, revision)
	return snapshot.FS, err
}

func (r remotes) Download(ctx context.Context, url string) ([]byte, error) {
	return r.download(ctx, url)
}

func (r remotes) IsSource(repoURL string) bool {
	return slices.ContainsFunc(r.app.Sources, func(source spec.Source) bool {
		return source.RepoURL != "" && r.env.Fetcher.SameRepository(source.RepoURL, repoURL)
	})
}
