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
	// reviewed are the local sources that may be read.
	reviewed localSources
}

// AddReviewed lets every render read the local sources that a root names. Any other root may come from a pull
// request. Call it before the first render.
func (c *Command) AddReviewed(root tree.Root) {
	named := localSourcesOf(root)
	c.reviewed.exact = append(c.reviewed.exact, named.exact...)
	c.reviewed.prefixes = append(c.reviewed.prefixes, named.prefixes...)
}

// clustersIn returns the clusters that count as registered in the named one. c may be nil.
func (c *Command) clustersIn(name string) []spec.Cluster {
	if c == nil || name != cluster.Home {
		return nil
	}
	return c.Clusters
}

// localSources returns what a render of root may read from disk. c may be nil.
func (c *Command) localSources(root tree.Root) localSources {
	if c == nil {
		return localSourcesOf(root)
	}
	return c.reviewed
}
