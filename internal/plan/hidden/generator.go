package hidden

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// history is what a call is to the resource's last apply. It decides whether the call keeps its value.
type history int

const (
	// novel calls are like none that was made before.
	novel history = iota
	// repeated calls were made in the same place, with the same arguments.
	repeated
	// moved calls were made in another place, with the same arguments.
	moved
	// changed calls were made in the same place, with other arguments.
	changed
	// renewed calls are for a certificate that has to be replaced.
	renewed
)

// keepsValue reports whether the plan shows the call's value as the one that it had.
func (h history) keepsValue() bool { return h == repeated || h == moved }

// call is a call whose names tell it from the same call in another application.
type call struct {
	intercept.Call
	// application is the path of the application that makes it.
	application string
}

// answer is the placeholder that a call was given in a shown render.
type answer struct {
	call
	tag     string
	history history
}

// generator answers the calls, such as randAlphaNum, by which one application's charts generate values.
type generator struct {
	node   *tree.Node
	prior  Prior
	ledger index
	tag    func(value string) string
	// vault is nil in the shown render.
	vault *Vault
	// renewsKeyless asks for new authorities in place of those whose keys may be lost.
	renewsKeyless bool

	answers []answer
}

// scope goes by the destination and not by the path, so that a child which moves in the tree keeps its passwords.
func (g *generator) scope() string {
	return g.node.Cluster + "/" + g.node.Spec.Destination.DefaultNamespace() + "/"
}

func (g *generator) scoped(c intercept.Call) call {
	scope := g.scope()
	c.Key = scope + c.Key
	c.Slot = scope + c.Slot
	c.Recipe = scope + c.Recipe
	// No application is handed the password of a sibling that has left.
	c.Purpose = scope + c.Purpose + record.UnderRoot(g.node.Path, "")
	return call{Call: c, application: g.node.Path}
}

func (g *generator) Keep(c intercept.Call, generate func() (json.RawMessage, error)) (json.RawMessage, error) {
	return g.vault.keep(g.scoped(c), generate)
}

func (g *generator) Placeholder(c intercept.Call) string {
	given := answer{call: g.scoped(c)}
	given.tag, given.history = g.recall(given.call)
	isDue := slices.Contains(g.prior.Renewal.Slots, g.ledger.digest(given.Slot))
	if isDue || g.renewsKeyless && g.mayBeKeyless(given) {
		given.tag = g.tag(object.Canonical([]any{given.Key, "after", given.tag}))
		given.history = renewed
	}
	g.answers = append(g.answers, given)
	return object.WithTag(object.Generated, given.tag)
}

// recall returns a call's tag and history. A call that has only moved keeps its tag, so the plan shows no change.
func (g *generator) recall(c call) (string, history) {
	tag, isRepeated := g.ledger.tagOf(c.Key)
	if !isRepeated {
		tag = g.newTag(c.Key)
		isRepeated = g.ledger.hasCall(c.Key) && g.ledger.rotation == g.ledger.Rotation
	}
	switch {
	case g.ledger.hadOtherArguments(c):
		return tag, changed
	case isRepeated:
		return tag, repeated
	}
	for _, name := range []string{c.Purpose, c.Recipe} {
		if formerTag, isKnown := g.ledger.tagOf(name); isKnown {
			return formerTag, moved
		}
	}
	if key, isFound := g.keyInFormerFile(c); isFound {
		return g.newTag(key), moved
	}
	// Calls that are alike share a tag, so that they need not be told apart when they move.
	return g.newTag(c.Recipe), novel
}

// newTag makes a tag from one of a call's names. Provider versions that kept no tags made each from the key.
func (g *generator) newTag(name string) string {
	// Stored tags were made with the count of losses. The present loss changes no value, and so no tag.
	losses := g.ledger.Losses
	if g.prior.Lost {
		losses--
	}
	return short(g.tag(object.Canonical([]any{name, g.ledger.rotation, losses})))
}

// keyInFormerFile recognises a call whose template file was renamed, in an older ledger, which has no tags.
func (g *generator) keyInFormerFile(c call) (string, bool) {
	if len(g.ledger.Tags) > 0 {
		return "", false
	}
	for _, item := range g.prior.Items {
		// An item's file may start above its chart.
		for file := item.File; file != ""; _, file, _ = strings.Cut(file, "/") {
			if key := g.scope() + c.KeyIn(file); g.ledger.hasCall(key) {
				return key, true
			}
		}
	}
	return "", false
}

// needsKeylessAuthority reports whether a new certificate may have to be signed by an authority that has no key.
func (g *generator) needsKeylessAuthority() bool {
	isToBeSigned := func(given answer) bool { return given.isLeaf() && !given.history.keepsValue() }
	return slices.ContainsFunc(g.answers, isToBeSigned) && slices.ContainsFunc(g.answers, g.mayBeKeyless)
}

func (g *generator) mayBeKeyless(given answer) bool {
	if !given.isAuthority() || !given.history.keepsValue() {
		return false
	}
	return g.prior.Lost || slices.Contains(g.ledger.Keyless, g.ledger.digest(given.Slot))
}
