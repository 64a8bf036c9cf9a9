package direct

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// occupy notes the namespaces of a resource's objects. Another resource of this run may
// have made one of them, and must not take it back while it still looks empty.
func (e *Engine) occupy(id string, items []record.Item) {
	namespaces := map[object.ID]bool{}
	for _, item := range items {
		namespaces[object.NamespaceID(item.Cluster, item.Namespace)] = true
	}
	e.tenancies.Store(id, namespaces)
}

// otherTenant returns the id of another resource of this run that uses a namespace, or "".
func (e *Engine) otherTenant(id string, namespace object.ID) string {
	for tenant, namespaces := range e.tenancies.Range {
		if tenant != id && namespaces.(map[object.ID]bool)[namespace] {
			return tenant.(string)
		}
	}
	return ""
}
