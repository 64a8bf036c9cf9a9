package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// defaultKubeVersion is that of client-go. Helm's own default is set when the
// helm program is linked, and is 1.20 in the library.
const defaultKubeVersion = "v1.37.0"

// Cluster is what a chart is told of its destination.
type Cluster struct {
	KubeVersion string
	// Minor is the server's own word for its minor version, and may be empty.
	Minor string
	// KeepsSuffix has charts see a vendor's suffix of KubeVersion, such as -gke.1. Argo CD drops it.
	KeepsSuffix bool
	// APIVersions add to those that are built into Helm, unless IsComplete is set. Helm's include removed APIs.
	APIVersions []string
	IsComplete  bool
}

// With returns the cluster with another version and other APIs. An empty argument changes nothing.
func (c Cluster) With(kubeVersion string, apiVersions []string) Cluster {
	if kubeVersion != "" {
		c.KubeVersion = kubeVersion
		c.Minor = ""
	}
	if len(apiVersions) > 0 {
		c.APIVersions = apiVersions
		c.IsComplete = false
	}
	return c
}

// plainVersion returns the version without a suffix such as -eks-1, which a range would take for a prerelease.
func (c Cluster) plainVersion() (chartutil.KubeVersion, error) {
	version, err := chartutil.ParseKubeVersion(cmp.Or(c.KubeVersion, defaultKubeVersion))
	if err != nil {
		return chartutil.KubeVersion{}, hint.With(fmt.Errorf("%q is not a Kubernetes version", c.KubeVersion),
			`Write kube_version as "1.34.0".`)
	}
	return *version, nil
}

func (c Cluster) capabilities(version chartutil.KubeVersion) *chartutil.Capabilities {
	if c.KeepsSuffix && c.KubeVersion != "" {
		version.Version = "v" + strings.TrimPrefix(c.KubeVersion, "v")
		version.Minor = cmp.Or(c.Minor, version.Minor)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = version
	capabilities.APIVersions = slices.Clone(c.APIVersions)
	if !c.IsComplete {
		capabilities.APIVersions = slices.Concat(chartutil.DefaultVersionSet, c.APIVersions)
	}
	return capabilities
}

// BareVersion returns the version as Argo CD tells it to a plugin, such as 1.34.3.
func (c Cluster) BareVersion() string {
	version := strings.TrimPrefix(cmp.Or(c.KubeVersion, defaultKubeVersion), "v")
	if end := strings.IndexAny(version, "-+"); end >= 0 {
		return version[:end]
	}
	return version
}
