package hidden

import (
	"encoding/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// generator answers the calls, such as randAlphaNum, by which one application's charts generate values.
type generator struct {
	node *tree.Node
	// A change of rotation or losses means new values, and so gives other placeholders.
	rotation string
	losses   int
	tag      func(value string) string
	// vault is nil in the shown render.
	vault *Vault

	// calls are those that were given a placeholder.
	calls []string
}

// call tells a call from the same call in another application. It goes by the destination and not by the path,
// so that a child which moves in the tree keeps its passwords.
func (g *generator) call(key string) string {
	return g.node.Cluster + "/" + g.node.Spec.Destination.DefaultNamespace() + "/" + key
}

func (g *generator) Placeholder(key string) string {
	call := g.call(key)
	g.calls = append(g.calls, call)
	return object.WithTag(object.Generated, g.tag(object.Canonical([]any{call, g.rotation, g.losses})))
}

func (g *generator) Keep(key string, generate func() (json.RawMessage, error)) (json.RawMessage, error) {
	return g.vault.keep(g.call(key), generate)
}
