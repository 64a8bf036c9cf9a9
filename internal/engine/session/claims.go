package session

import (
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// SparedClaims knows the Namespaces in which a claim was kept from going with its owner. The password to such a
// claim's data has to stay too. It is safe for concurrent use.
type SparedClaims struct {
	// namespaces has, as keys, the ids of those Namespaces.
	namespaces sync.Map
}

// Note says that a claim of the object with this id stays.
func (c *SparedClaims) Note(owner object.ID) {
	c.namespaces.Store(object.NamespaceID(owner.Cluster, owner.Namespace), true)
}

// AreBeside reports whether a claim stays in the Namespace of an object.
func (c *SparedClaims) AreBeside(id object.ID) bool {
	_, found := c.namespaces.Load(object.NamespaceID(id.Cluster, id.Namespace))
	return found
}
