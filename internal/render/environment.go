package render

import (
	"context"
	"io/fs"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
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

// Chart is a packaged chart, and the version that was chosen for it.
type Chart struct {
	Archive []byte
	Version string
}

// Charts supplies what Helm repositories and OCI registries hold. It pins and
// caches, as a Fetcher does.
type Charts interface {
	// Chart takes a URL with http://, https://, oci:// or no scheme, and a
	// version or a range.
	Chart(ctx context.Context, repoURL, name, version string) (Chart, error)
	// Artifact returns the files of a source with an oci:// URL and no chart.
	Artifact(ctx context.Context, ociURL, revision string) (Snapshot, error)
}

// LookupQuery is the arguments of a template's lookup. An empty Name lists.
type LookupQuery = intercept.LookupQuery

// Generator supplies the values that charts make up. Its keys are unique within
// one application only.
type Generator = intercept.Generator

// Capabilities are what a chart may know about its destination. Empty fields
// stand for Helm's default APIs and the Kubernetes version of client-go.
type Capabilities struct {
	// KubeVersion is such as "v1.34.3" or "v1.34.3-eks-1".
	KubeVersion string
	// APIVersions are such as "apps/v1" and "apps/v1/Deployment".
	APIVersions []string
	// Minor is the server's own word for its minor version, such as "34+".
	Minor string
}

// Release is one chart, installed under a name in a namespace.
type Release struct{ Namespace, Name, Chart string }

// String is the form in which a record keeps the release.
func (r Release) String() string { return r.Namespace + "/" + r.Name + "/" + r.Chart }

// AsHelm has an application's charts render as under `helm upgrade --install`, and not as under Argo CD.
// Kustomize's helmCharts are not among them.
type AsHelm struct {
	// HasAllAPIs tells that the Capabilities are a cluster's, so that Helm's default APIs are not added.
	HasAllAPIs bool
	// PostRenders tells that the output goes through a post-renderer, as all of Flux's does.
	PostRenders bool
	// Stage says how far a release has come.
	Stage func(Release) helm.Stage
	// RecordedSecrets returns those that earlier applies have written for the application. It may be nil.
	RecordedSecrets func() []types.NamespacedName
}

// Environment is everything outside the application that a render depends on.
type Environment struct {
	Fetcher      Fetcher
	Capabilities Capabilities
	// HelmVersion renders every chart, also those of a kustomization. It is Helm 3 if it is empty.
	HelmVersion spec.HelmVersion
	// AsHelm is nil for a render as under Argo CD.
	AsHelm *AsHelm
	// Charts may be nil, and then nothing can be pulled.
	Charts Charts
	// Layer returns the files that Flux reads of an OCIRepository, pinned. It may be nil, as Charts may.
	Layer func(context.Context, spec.OCIArtifact) (Snapshot, error)
	// IsForFlux tells that the sources are handed to Flux, and so render as it will build them.
	IsForFlux bool
	// Artifacts may be nil, and then each of Flux's artifacts is made anew.
	Artifacts *Artifacts
	// Downloader may be nil, and then no file can be named by URL.
	Downloader Downloader
	// Settings are Argo CD's.
	Settings argocm.Settings
	// Plugins are the only programs that may run.
	Plugins []plugin.Program
	// Lookup answers a template's lookup, with nil for what it does not find. It
	// must restrict, pin and mask by itself; templates get a copy of its answer.
	// If it is nil, nothing is found, with a warning.
	Lookup func(ctx context.Context, query LookupQuery) (map[string]any, error)
	// Generator may be nil, and then every generated value is "(generated)".
	Generator Generator
	// SensitiveValues lie over all other values of each Helm source, but not of
	// Kustomize's helmCharts. Unless Real is set they are placeholders, which
	// need not meet a chart's schema. They are never changed.
	SensitiveValues map[string]any
	// SensitiveParameters are set over those, by path.
	SensitiveParameters map[string]string
	// SOPS says how encrypted files are opened. Without a key their values are placeholders.
	SOPS sops.Settings
	// NamesUnprintedSecrets asks for a gap where no object has the placeholder of an encrypted Helm value.
	NamesUnprintedSecrets bool
	// Trace, if it is not nil, is told what the charts do with unknown values, and what they ask of the cluster.
	Trace *trace.Log
	// Real tells that the render holds real secrets. Errors and warnings then
	// give only the file, the line and the kind of fault.
	Real bool
}
