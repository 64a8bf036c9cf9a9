package plan

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Command is what a command has in place of a cluster and a configuration.
type Command struct {
	// Clusters are those of the cluster Secrets that the user has given.
	Clusters []spec.Cluster
	// Reviewed are the roots whose local sources may be read. Others are a pull request's to write.
	Reviewed []tree.Root
}

func (c *Command) clustersIn(name string) []spec.Cluster {
	if c == nil || name != cluster.Home {
		return nil
	}
	return c.Clusters
}

func (c *Command) localSources(root tree.Root) (local localSources) {
	if c == nil {
		return localSourcesOf(root)
	}
	for _, reviewed := range c.Reviewed {
		named := localSourcesOf(reviewed)
		local.exact, local.prefixes = append(local.exact, named.exact...), append(local.prefixes, named.prefixes...)
	}
	return local
}
