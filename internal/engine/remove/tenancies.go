package remove

import (
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Tenancies know in which namespaces the resources of one run have objects. The rollback of the resource
// that has made a namespace must not delete it while it still looks empty, and another is about to fill it.
// The zero value is ready for use.
type Tenancies struct {
	// namespaces holds a map[object.ID]bool for the id of each resource.
	namespaces sync.Map
}

// Occupy notes the namespaces of items as those of the resource with this id, in place of any earlier ones.
func (t *Tenancies) Occupy(id string, items []record.Item) {
	namespaces := map[object.ID]bool{}
	for _, item := range items {
		namespaces[object.NamespaceID(item.Cluster, item.Namespace)] = true
	}
	t.namespaces.Store(id, namespaces)
}

// otherTenant returns the id of another resource than id that uses a namespace, or "".
func (t *Tenancies) otherTenant(id string, namespace object.ID) string {
	for tenant, namespaces := range t.namespaces.Range {
		if tenant != id && namespaces.(map[object.ID]bool)[namespace] {
			return tenant.(string)
		}
	}
	return ""
}
