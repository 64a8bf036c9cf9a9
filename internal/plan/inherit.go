package plan

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A chart that never looks its password up would make a new one when its objects are
// adopted. So where the real render has put a value that it has just made, into an
// object that is there already, what that object has in the same place is kept instead.

// A shorter text is found anywhere, by chance.
const shortestInherited = 4

// inherit replaces, in the vault, the fresh values for which live objects have one, and reports whether there were any.
func (p *pinner) inherit(ctx context.Context, real *tree.Tree) (bool, error) {
	fresh, applied := p.vault.freshTexts(), p.stored.EntriesByID()
	if len(fresh) == 0 {
		return false, nil
	}
	inherited := map[string]string{}
	for _, obj := range slices.Concat(real.Objects, real.Hooks) {
		if entry := applied[obj.ID]; obj.Real == nil || obj.Real.GetName() == "" || entry != nil && entry.UID != "" && !entry.IsDelegated() {
			continue
		}
		live, err := p.run.live(ctx, obj.ID, obj.Real)
		if err != nil {
			return false, err
		} else if live != nil {
			inheritFrom(obj.Real.Object, live.Object, fresh, inherited)
		}
	}
	for call, text := range inherited {
		// A string has a JSON form.
		p.vault.generated[call], _ = json.Marshal(text)
	}
	return len(inherited) > 0, nil
}

// freshTexts returns, by call, the strings that this render has made. A certificate is
// none, and could not be kept without its authority's key. A hash follows from its password.
func (v *vault) freshTexts() map[string]string {
	texts := map[string]string{}
	for _, call := range v.fresh {
		var text string
		if json.Unmarshal(v.generated[call], &text) == nil && len(text) >= shortestInherited && !strings.Contains(text, "$2a$") {
			texts[call] = text
		}
	}
	return texts
}

// live returns nil for an object that does not exist.
func (r *Run) live(ctx context.Context, id object.ID, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	client, err := r.Clusters.Client(ctx, id.Cluster)
	if err != nil {
		return nil, err
	}
	resource, err := client.Resource(ctx, manifest.GroupVersionKind())
	if errors.Is(err, cluster.ErrNotServed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return client.Get(ctx, resource, id.Namespace, manifest.GetName())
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
		for other, _ := live.(string); rendered != "" && other != ""; rendered, other = decoded(rendered), decoded(other) {
			inheritFromText(rendered, other, fresh, inherited)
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

// inheritFromText needs the text around the fresh values to be the same in both.
func inheritFromText(rendered, live string, fresh, inherited map[string]string) {
	found := map[string]string{}
	for call, at := firstOf(fresh, rendered); at >= 0; call, at = firstOf(fresh, rendered) {
		if !strings.HasPrefix(live, rendered[:at]) {
			return
		}
		rendered, live = rendered[at+len(fresh[call]):], live[at:]
		// The last value reaches to the text after it. Only its length says where another ends.
		length := len(live) - len(rendered)
		if _, next := firstOf(fresh, rendered); next >= 0 {
			length = len(fresh[call])
		}
		if length <= 0 || length > len(live) {
			return
		}
		found[call], live = live[:length], live[length:]
	}
	for call, text := range found {
		if _, stands := inherited[call]; !stands && rendered == live && utf8.ValidString(text) {
			inherited[call] = text
		}
	}
}

// firstOf returns the call whose text comes first in a text, and its position, or -1.
func firstOf(texts map[string]string, within string) (first string, position int) {
	position = -1
	for call, text := range texts {
		if at := strings.Index(within, text); at >= 0 && (position < 0 || at < position) {
			first, position = call, at
		}
	}
	return first, position
}
