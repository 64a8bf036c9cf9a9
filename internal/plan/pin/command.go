package pin

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Command is what the command line has in place of a cluster and a Terraform configuration.
type Command struct {
	// Clusters are those of the cluster Secrets that the user has given.
	Clusters []spec.Cluster
	// Reviewed are the roots whose local sources may be read. Any other root may come from a pull request.
	Reviewed []tree.Root
}

// clustersIn returns the clusters that count as registered in the named one. c may be nil.
func (c *Command) clustersIn(name string) []spec.Cluster {
	if c == nil || name != cluster.Home {
		return nil
	}
	return c.Clusters
}

// localSources returns what a render of root may read from disk. c may be nil.
func (c *Command) localSources(root tree.Root) (local localSources) {
	if c == nil {
		return localSourcesOf(root)
	}
	for _, reviewed := range c.Reviewed {
		named := localSourcesOf(reviewed)
		local.exact = append(local.exact, named.exact...)
		local.prefixes = append(local.prefixes, named.prefixes...)
	}
	return local
}
