package kustomize

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// foundChart is the directory of an entry of helmCharts.
type foundChart struct {
	files repository.Files
	dir   string
	// pulledTo is where, from the kustomization, Kustomize would have unpacked the
	// chart. It is "" for one that is there already.
	pulledTo string
}

// findChart pulls a chart only if it is not where Kustomize would put it.
func (b *builder) findChart(ctx context.Context, k *kustomization, entry types.HelmChart) (foundChart, error) {
	if entry.Name == "" {
		return foundChart{}, hint.With(errors.New("it has no name"), "Give each entry of helmCharts the name of its chart.")
	}
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	if entry.Repo != "" && entry.Version != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	relative := path.Join(home, entry.Name)
	dir, _, err := k.locate(relative)
	if !errors.Is(err, fs.ErrNotExist) || entry.Repo == "" {
		return foundChart{files: k.mount.files, dir: dir}, err
	}
	pulled, err := b.options.Pull(ctx, entry.Repo, entry.Name, cmp.Or(entry.Version, helm.AnyVersion))
	if err != nil {
		return foundChart{}, err
	}
	files, err := pulled.Files()
	files.Reading = b.reading
	return foundChart{files: files, dir: ".", pulledTo: relative}, err
}
