package pin

import (
	"maps"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Lookup is what a chart has asked a cluster for.
type Lookup struct {
	// ID has no name for a list. It may have a namespace although its kind has none.
	ID object.ID
	// IsFound reports that the named object exists, and IsMarked that a resource of this provider has it.
	IsFound, IsMarked bool
}

// Matches reports whether the lookup would find an object.
func (l Lookup) Matches(id object.ID) bool {
	isOfKind := l.ID.Cluster == id.Cluster && l.ID.GroupKind() == id.GroupKind()
	isInNamespace := id.Namespace == "" || id.Namespace == l.ID.Namespace
	isNamed := l.ID.Name == "" || l.ID.Name == id.Name
	return isOfKind && isInNamespace && isNamed
}

// NoteLookup tells which lookup a question stands for.
func (p *Pinner) NoteLookup(question string, lookup Lookup) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.lookups[question] = lookup
}

// Lookups returns the lookups so far, by their question.
func (p *Pinner) Lookups() map[string]Lookup {
	p.lock.Lock()
	defer p.lock.Unlock()
	return maps.Clone(p.lookups)
}
