package cli

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// member is a node, and the root of its tree. The zero value is no node.
type member struct {
	root *root
	*tree.Node
}

// members may be called on nil.
func (r *root) members() (members []member) {
	if r == nil {
		return nil
	}
	for _, node := range r.rendering.Nodes {
		members = append(members, member{r, node})
	}
	return members
}

func (f forest) members() (members []member) {
	for _, r := range f {
		members = append(members, r.members()...)
	}
	return members
}

func (m member) hasFailed() bool { return m.Node != nil && m.Failure != nil }

func (m member) isRoot() bool { return m.Path == m.root.Name() }

// isGuess reports whether the node is a directory that only looks as if it renders roots.
func (m member) isGuess() bool {
	return m.root.directory != nil && !m.root.directory.isNamed && m.isRoot()
}

// manifest returns the node's Application or set as it is stated.
func (m member) manifest() map[string]any {
	if m.isRoot() {
		return m.root.manifest.Object
	}
	for _, declaration := range m.root.rendering.Declarations {
		if declaration.Path+"/"+declaration.ID.Name == m.Path && declaration.ID.Kind == m.Identity.Kind {
			return declaration.Manifest
		}
	}
	return nil
}

func (m member) skipped() string {
	if m.Node == nil {
		return ""
	}
	return m.Skipped
}

func (m member) path() string {
	if m.Node == nil {
		return ""
	}
	return m.Path
}
