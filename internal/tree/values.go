package tree

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/chartvalue"

// ValueUsage tells which of the Helm values that the application sets its charts have.
func (n *Node) ValueUsage() (usage chartvalue.Usage) {
	for _, source := range n.Sources {
		usage.Known = append(usage.Known, source.ValueUsage.Known...)
		usage.Unknown = append(usage.Unknown, source.ValueUsage.Unknown...)
	}
	return usage
}
