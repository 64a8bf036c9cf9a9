package hidden

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// index reads and writes what a ledger knows of the generated values of one rotation.
type index struct {
	record.Ledger
	// rotation is the configured one. The ledger's own is that of the last finished apply.
	rotation string
}

func indexOf(ledger record.Ledger, config Config) index {
	return index{Ledger: ledger, rotation: config.Rotation}
}

// digest returns what the ledger has in place of a name.
func (x index) digest(name string) string { return x.Mask.Digest(x.rotation + "\n" + name) }

func (x index) hasCall(key string) bool { return slices.Contains(x.Calls, x.Mask.Digest(key)) }

// tagOf takes a call's key, purpose or recipe, or a secretField.
func (x index) tagOf(name string) (tag string, isKnown bool) {
	tag, isKnown = x.Tags[x.digest(name)]
	return tag, isKnown
}

func (x index) hadOtherArguments(c call) bool {
	last, isKnown := x.Slots[x.digest(c.Slot)]
	return isKnown && last != x.digest(c.Key)
}

// secretField names a value of a Secret.
func secretField(id object.ID, key string) string { return id.String() + " " + key }

// short returns as much of a tag as a placeholder shows.
func short(tag string) string { return tagIn(object.WithTag(object.Generated, tag)) }

func tagIn(placeholder string) string {
	_, tag, _ := strings.Cut(placeholder, "-")
	return tag
}

// with returns the ledger with the calls and tags of the shown tree t. What it has of earlier renders stays, as the
// values in the vault do: an application may be held, or be rendered from its looked-up objects for a while.
func (x index) with(t *tree.Tree, answers []answer) record.Ledger {
	ledger := x.Ledger
	ledger.Calls = slices.Clone(x.Calls)
	ledger.Tags = record.Merged(x.Tags)
	ledger.Slots = record.Merged(x.Slots)
	// Calls may share a recipe, and applications are rendered in any order.
	byKey := func(a, b answer) int { return cmp.Compare(a.Key, b.Key) }
	for _, given := range slices.SortedFunc(slices.Values(answers), byKey) {
		ledger.Calls = append(ledger.Calls, x.Mask.Digest(given.Key))
		ledger.Slots[x.digest(given.Slot)] = x.digest(given.Key)
		for _, name := range []string{given.Key, given.Purpose, given.Recipe} {
			ledger.Tags[x.digest(name)] = short(given.tag)
		}
	}
	ledger.Calls = slices.Compact(slices.Sorted(slices.Values(ledger.Calls)))
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		object.VisitSecretValues(obj.Unstructured, func(holder map[string]any, key string) {
			encoded, _ := holder[key].(string)
			value, _ := base64.StdEncoding.DecodeString(encoded)
			if text := string(value); strings.HasPrefix(text, object.Generated) && object.IsMasked(text) {
				ledger.Tags[x.digest(secretField(obj.ID, key))] = tagIn(text)
			}
		})
	}
	return ledger
}
