package render

import (
	"context"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// fetch is where a source of any kind becomes files.
func (r renderer) fetch(ctx context.Context, source spec.Source) (files repository.Files, revision string, err error) {
	if source.Chart != "" {
		pulled, err := r.pull(ctx, source.RepoURL, source.Chart, source.TargetRevision)
		if err != nil {
			return repository.Files{}, "", err
		}
		files, err := pulled.Files()
		files.Reading = r.reading
		return files, pulled.Version, err
	}
	var snapshot Snapshot
	switch {
	case !source.IsOCI():
		snapshot, err = r.env.Fetcher.Fetch(ctx, source.RepoURL, source.GitRevision())
	case r.env.Charts == nil:
		err = cannotPull("an artifact", source.RepoURL)
	default:
		snapshot, err = r.env.Charts.Artifact(ctx, source.RepoURL, source.TargetRevision)
	}
	return repository.Files{FS: snapshot.FS, Reading: r.reading}, snapshot.Revision, err
}

func (r renderer) pull(ctx context.Context, repoURL, name, version string) (helm.Archive, error) {
	if r.env.Charts == nil {
		return helm.Archive{}, cannotPull("the chart "+name, repoURL)
	}
	chart, err := r.env.Charts.Chart(ctx, repoURL, name, version)
	return helm.Archive{Name: name, Version: chart.Version, Data: chart.Archive}, err
}

func cannotPull(what, url string) error {
	return hint.With(fmt.Errorf("pulling %s from %s is not supported here", what, repository.DisplayURL(url)),
		"Put its files in a git repository or a directory.")
}
