package pin

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/download"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Outside is where the answers come from. All renders of a run share it.
type Outside struct {
	Sources   *source.Store
	Charts    *chart.Store
	Downloads *download.Store
	Clusters  *cluster.Fleet
	Overrides []Override
	Previews  *PreviewLog
	// Command is nil under Terraform.
	Command *Command
}

// Scope is the resource that a render is for.
type Scope struct {
	Root tree.Root
	// Offline forbids contact with a cluster.
	Offline bool
	// Disconnected reports that what an offline render would read of the home cluster is not known yet either.
	Disconnected bool
}

// secretNamespaces returns where Argo CD's Secrets are looked for. extra is one more namespace, or empty.
func (s Scope) secretNamespaces(extra string) []string {
	namespaces := []string{s.Root.ControlNamespace}
	for _, other := range []string{extra, spec.ArgoCDNamespace} {
		if other != "" && !slices.Contains(namespaces, other) {
			namespaces = append(namespaces, other)
		}
	}
	return namespaces
}
