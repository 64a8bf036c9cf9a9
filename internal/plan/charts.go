package plan

import (
	"cmp"
	"context"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// How the keys of pinned charts and artifacts start.
const (
	chartQuestion    = "chart "
	artifactQuestion = "artifact "
)

// Chart returns a chart, pinned by its digest.
func (p *pinner) Chart(ctx context.Context, repoURL, name, version string) (render.Chart, error) {
	revision := strings.TrimSuffix(source.Redact(repoURL), "/") + "/" + name + "@" + cmp.Or(version, "*")
	ctx, repoURL = p.forCharts(ctx, repoURL, version)
	pin, err := pinned(ctx, p, chartQuestion+source.Redact(repoURL)+" "+name+"@"+version, func() (chart.Pin, error) {
		return p.run.Charts.Resolve(ctx, repoURL, name, version)
	})
	if err != nil {
		return render.Chart{}, err
	}
	p.noteRevision(revision, pin.Version)
	archive, err := p.run.Charts.Archive(ctx, repoURL, name, pin)
	return render.Chart{Archive: archive, Version: pin.Version}, err
}

// Artifact returns the files of an oci:// source, pinned by its digest.
func (p *pinner) Artifact(ctx context.Context, ociURL, targetRevision string) (render.Snapshot, error) {
	revision := source.Redact(ociURL) + "@" + cmp.Or(targetRevision, "latest")
	ctx, ociURL = p.forCharts(ctx, ociURL, targetRevision)
	pin, err := pinned(ctx, p, artifactQuestion+source.Redact(ociURL)+"@"+targetRevision, func() (chart.Pin, error) {
		return p.run.Charts.ResolveArtifact(ctx, ociURL, targetRevision)
	})
	if err != nil {
		return render.Snapshot{}, err
	}
	p.noteRevision(revision, pin.Digest)
	files, err := p.run.Charts.OpenArtifact(ctx, ociURL, pin)
	return render.Snapshot{FS: files, Revision: pin.Digest}, err
}

// forCharts redirects a repository to its mirror, and says where its stored logins may be.
func (p *pinner) forCharts(ctx context.Context, repoURL, version string) (context.Context, string) {
	for _, override := range p.run.Overrides {
		if override.URL != "" && chart.Covers(override.RepoURL, repoURL) && chart.Covers(repoURL, override.RepoURL) && override.isFor(version) {
			repoURL = override.URL
			break
		}
	}
	return context.WithValue(ctx, loginScopeKey{}, loginScope{namespaces: p.secretNamespaces(""), offline: p.input.Offline}), repoURL
}
