// Package kustomize builds a kustomization with Kustomize's library.
//
// The library would clone repositories, download files and run helm by itself,
// and has no switch for the first two. So a build has two steps. The first walks
// every kustomization that the build will read: it checks each path, fetches
// remote bases and files, and renders charts. The second has a worker run the library on a
// workspace in which all of those have become local files.
package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// managedBy is the label's value in Argo CD. The library would put the
// provider's version there, and change every object with each release.
const managedBy = "kustomize-v5.8.1"

// Remotes supplies the repositories of remote bases and components, and the files that entries name by URL.
type Remotes interface {
	Download(ctx context.Context, url string) ([]byte, error)
	Fetch(ctx context.Context, repoURL, revision string) (fs.FS, error)
	// IsSource reports whether the application itself names the repository.
	IsSource(repoURL string) bool
}

// Options are the inputs of a build, beside its files.
type Options struct {
	// Edits change the top kustomization.
	Edits spec.Kustomize
	// Flux is set for one of Flux's Kustomizations, and takes their place.
	Flux *spec.FluxKustomize
	// IsForFlux holds the build to what Flux can do.
	IsForFlux bool
	Remotes   Remotes
	Build     argocm.Build
	// SOPS may be nil, and then encrypted files stay as they are.
	SOPS *sops.Opener

	// The rest is for helmCharts.
	Cluster helm.Cluster
	Pull    helm.Puller
	Host    *intercept.Host

	HelmVersion spec.HelmVersion

	// forNames is set in the second build of withShownNames. It takes the place of SOPS, except for charts' values.
	forNames *sops.Opener
}

type builder struct {
	options   Options
	workspace workspace
	// prepared holds the kustomizations that are ready, by workspace directory.
	prepared map[string]*kustomization
	reading  *limit.Reading
	fetched  map[remoteRepository]*mount
	// usesOpenAPI tells that a kustomization replaces the library's schema.
	usesOpenAPI bool
	usesCharts  bool
	output      helm.Output
}

// Build returns the objects of the kustomization in dir, with what its charts
// have to report.
func Build(ctx context.Context, files repository.Files, dir string, options Options) (helm.Output, error) {
	return withShownNames(options, func(options Options) (helm.Output, error) {
		return buildOnce(ctx, files, dir, options)
	})
}

func buildOnce(ctx context.Context, files repository.Files, dir string, options Options) (helm.Output, error) {
	b := &builder{
		options:   options,
		workspace: workspace{overlay: map[string][]byte{}, texts: map[string][]byte{}},
		prepared:  map[string]*kustomization{},
		reading:   files.Reading,
		fetched:   map[remoteRepository]*mount{},
	}
	b.workspace.loadsOutside = options.Build.LoadsOutside || options.IsForFlux
	dir, err := files.Resolve(dir)
	if err != nil {
		return helm.Output{}, err
	}
	top, err := b.readTop(b.workspace.mount(files, false), dir)
	if err != nil {
		return helm.Output{}, err
	}
	takeOrigins := func([]object.Manifest) {}
	if options.Flux != nil {
		takeOrigins = b.traceOrigins(top)
	}
	if err := b.prepare(ctx, top); err != nil {
		return helm.Output{}, err
	}
	// The program sorts by kind unless the kustomization says otherwise.
	reorder := cmp.Or(krusty.ReorderOption(options.Build.Reorder), krusty.ReorderOptionUnspecified)
	documents, err := b.run(ctx, top, top.workspaceDir(), reorder)
	if err != nil {
		return helm.Output{}, err
	}
	for _, document := range documents {
		manifests, err := object.Document{Text: document, Origin: object.Origin{File: top.name()}}.Manifests()
		if err != nil {
			return helm.Output{}, err
		}
		b.output.Manifests = append(b.output.Manifests, manifests...)
	}
	takeOrigins(b.output.Manifests)
	if options.Build.LabelsManagedBy || slices.Contains(top.BuildMetadata, types.ManagedByLabelOption) {
		for _, manifest := range b.output.Manifests {
			// The library has made the labels, so this cannot fail.
			_ = unstructured.SetNestedField(manifest.Object, managedBy, "metadata", "labels", konfig.ManagedbyLabelKey)
		}
	}
	return b.output, nil
}

// readTop returns the top kustomization with its edits.
func (b *builder) readTop(m *mount, dir string) (*kustomization, error) {
	if b.options.Flux != nil {
		return readForFlux(m, dir, b.options.Flux)
	}
	top, err := readKustomization(m, dir, nil)
	if err != nil {
		return nil, err
	}
	if err := top.edit(b.options.Edits); err != nil {
		return nil, fmt.Errorf("%s: %w", top.name(), err)
	}
	return top, nil
}

// run has the library build a prepared directory, and returns each object as
// JSON. A failure that names no other kustomization is blamed on k.
func (b *builder) run(
	ctx context.Context, k *kustomization, dir string, reorder krusty.ReorderOption,
) ([][]byte, error) {
	task := &buildTask{Dir: dir, Reorder: reorder, LoadsOutside: b.workspace.loadsOutside}
	build := order{Build: task, UsesOpenAPI: b.usesOpenAPI}
	built, err := workers.Run(ctx, build, b.workspace.answer)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", k.name(), err)
	case built.IsTooLarge:
		return nil, fmt.Errorf("%s: %w", k.name(), limit.Exceeded("the build prints more than %s", limit.MiB(limit.Output)))
	case built.Failure == "":
		return built.Documents, nil
	case b.options.SOPS.GavePlaintext():
		return nil, hint.With(fmt.Errorf("%s: the build fails on its decrypted files", k.name()),
			"The details are hidden, as they may hold a secret. Run `kustomize build` where you have the key.")
	case b.usesCharts && b.options.Host.Real:
		return nil, hint.With(fmt.Errorf("%s: the build fails on the output of its charts", k.name()), realHint)
	}
	return nil, hint.With(b.explain(k, built.Failure),
		"Correct the kustomization. `kustomize build` on its directory gives the whole message.")
}
