package hidden

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A chart that never looks its password up would generate a new one when its objects are adopted. So where the
// real render has put a fresh value into an object that exists already, the value that the live object has in the
// same place is kept instead: it is inherited.

// shortestInherited is a length. A shorter text would be found anywhere, by chance.
const shortestInherited = 4

// LiveFunc returns the live object for a manifest in a cluster, or nil if it does not exist.
type LiveFunc func(context.Context, object.ID, *unstructured.Unstructured) (*unstructured.Unstructured, error)

// Inherit replaces the vault's fresh values by those of the live objects that a paired tree adopts. It reports
// whether it has replaced any, in which case the caller has to render again. rec may be nil.
func (v *Vault) Inherit(ctx context.Context, paired *tree.Tree, rec *record.Record, read LiveFunc) (bool, error) {
	fresh := v.freshTexts()
	if len(fresh) == 0 {
		return false, nil
	}
	entries := rec.EntriesByID()
	inherited := map[string]string{}
	for _, obj := range slices.Concat(paired.Objects, paired.Hooks) {
		entry := entries[obj.ID]
		wasApplied := entry != nil && entry.UID != "" && !entry.IsDelegated()
		if wasApplied || obj.Real == nil || obj.Real.GetName() == "" {
			continue
		}
		live, err := read(ctx, obj.ID, obj.Real)
		if err != nil {
			return false, err
		}
		if live != nil {
			inheritFrom(obj.Real.Object, live.Object, fresh, inherited)
		}
	}
	for call, text := range inherited {
		// A string always has a JSON form.
		v.generated[call], _ = json.Marshal(text)
	}
	return len(inherited) > 0, nil
}

// freshTexts returns, by call, the strings that this render has generated. A certificate is not a string, and could
// not be kept without its authority's key. A bcrypt hash is left out, since it follows from its password.
func (v *Vault) freshTexts() map[string]string {
	texts := map[string]string{}
	for _, call := range v.fresh {
		var text string
		isString := json.Unmarshal(v.generated[call], &text) == nil
		if isString && len(text) >= shortestInherited && !strings.Contains(text, "$2a$") {
			texts[call] = text
		}
	}
	return texts
}

// inheritFrom adds to inherited, by call, what live has where rendered has a fresh text. The first find stands.
func inheritFrom(rendered, live any, fresh, inherited map[string]string) {
	switch rendered := rendered.(type) {
	case map[string]any:
		other, _ := live.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(rendered)) {
			inheritFrom(rendered[key], other[key], fresh, inherited)
		}
	case []any:
		other, _ := live.([]any)
		for i, item := range rendered {
			inheritFrom(item, counterpart(item, i, other), fresh, inherited)
		}
	case string:
		// Charts encode a value for a Secret, and some do so twice.
		other, _ := live.(string)
		for rendered != "" && other != "" {
			inheritFromText(rendered, other, fresh, inherited)
			rendered = decoded(rendered)
			other = decoded(other)
		}
	}
}

// counterpart finds an item in another list: by its name if it has one, else by its position.
func counterpart(item any, position int, list []any) any {
	nameOf := func(item any) string {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		return name
	}
	if name := nameOf(item); name != "" {
		position = slices.IndexFunc(list, func(other any) bool { return nameOf(other) == name })
	}
	if position < 0 || position >= len(list) {
		return nil
	}
	return list[position]
}

// decoded returns "" for a text that is not base64.
func decoded(text string) string {
	content, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(content)
}

// inheritFromText is inheritFrom for two strings. It finds nothing unless the text around the fresh values is the
// same in both.
func inheritFromText(rendered, live string, fresh, inherited map[string]string) {
	found := map[string]string{}
	for call, at := firstOf(fresh, rendered); at >= 0; call, at = firstOf(fresh, rendered) {
		if !strings.HasPrefix(live, rendered[:at]) {
			return
		}
		rendered = rendered[at+len(fresh[call]):]
		live = live[at:]
		// The last value reaches up to the text after it. An earlier value has to have the fresh value's length.
		length := len(live) - len(rendered)
		if _, next := firstOf(fresh, rendered); next >= 0 {
			length = len(fresh[call])
		}
		if length <= 0 || length > len(live) {
			return
		}
		found[call] = live[:length]
		live = live[length:]
	}
	if rendered != live {
		return
	}
	for call, text := range found {
		if _, stands := inherited[call]; !stands && utf8.ValidString(text) {
			inherited[call] = text
		}
	}
}

// firstOf returns the call whose text comes first in a text, and its position, or -1.
func firstOf(texts map[string]string, within string) (first string, position int) {
	position = -1
	for call, text := range texts {
		if at := strings.Index(within, text); at >= 0 && (position < 0 || at < position) {
			first = call
			position = at
		}
	}
	return first, position
}
