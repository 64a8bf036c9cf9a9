package helm

import (
	"cmp"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// defaultKubeVersion is that of client-go. Helm's own default is set when the
// helm program is linked, and is 1.20 in the library.
const defaultKubeVersion = "v1.37.0"

// Cluster is what a chart is told of its destination.
type Cluster struct {
	KubeVersion string
	// APIVersions add to those that are built into Helm.
	APIVersions []string
}

// With returns the cluster with another version and other APIs. An empty argument changes nothing.
func (c Cluster) With(kubeVersion string, apiVersions []string) Cluster {
	c.KubeVersion = cmp.Or(kubeVersion, c.KubeVersion)
	if len(apiVersions) > 0 {
		c.APIVersions = apiVersions
	}
	return c
}

func (c Cluster) capabilities() (*chartutil.Capabilities, error) {
	// This drops a suffix such as -eks-1, which a range would take for a prerelease.
	version, err := chartutil.ParseKubeVersion(cmp.Or(c.KubeVersion, defaultKubeVersion))
	if err != nil {
		return nil, hint.With(fmt.Errorf("%q is not a Kubernetes version", c.KubeVersion), `Write kube_version as "1.34.0".`)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(chartutil.DefaultVersionSet, c.APIVersions)
	return capabilities, nil
}
