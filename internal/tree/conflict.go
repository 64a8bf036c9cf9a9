package tree

import (
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Claim is one statement of an application or an object.
type Claim struct {
	ID object.ID
	// Path is that of the application which states it.
	Path string
	File string
}

// IsNode reports whether the claim is to an Application or an ApplicationSet.
func (c Claim) IsNode() bool {
	return spec.IsNodeKind(c.ID.GroupKind())
}

// Conflict is two claims to one identity that cannot both hold.
type Conflict struct{ First, Second Claim }

func (c Conflict) String() string {
	if c.First.IsNode() && c.First.ID != c.Second.ID {
		return fmt.Sprintf("%s, in %s, and %s, in %s, have one name under one parent, and so the one path %s",
			c.First.ID, c.First.File, c.Second.ID, c.Second.File, c.First.Path)
	}
	return fmt.Sprintf("%s is defined twice: by %s, in %s, and by %s, in %s",
		object.Mask{}.ShownID(c.First.ID), c.First.Path, c.First.File, c.Second.Path, c.Second.File)
}

// Claim returns the node's claim to its identity.
func (n *Node) Claim() Claim { return Claim{ID: n.Identity, Path: n.Path, File: n.Origin.String()} }

// Claim returns the first claim to the object.
func (o *Object) Claim() Claim {
	return Claim{ID: o.ID, Path: o.Claimants[0].Path, File: o.Origin.String()}
}

// nodeConflicts finds the nodes that share an identity, or a path, which their objects are listed under.
func nodeConflicts(nodes []*Node) []Conflict {
	var conflicts []Conflict
	byIdentity := map[object.ID]*Node{}
	byPath := map[string]*Node{}
	for _, node := range nodes {
		first := byIdentity[node.Identity]
		if first == nil {
			first = byPath[node.Path]
		}
		if first != nil {
			conflicts = append(conflicts, Conflict{first.Claim(), node.Claim()})
			continue
		}
		byIdentity[node.Identity] = node
		byPath[node.Path] = node
	}
	return conflicts
}
