package plan

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Earlier versions of the provider masked only Secrets, and their private state does not say which objects have
// passwords or claims. A refresh brings both up to date from the record. This file stands in where there is no
// refresh, or no record.

// masksSecretsOnly reports whether the private state was last written by such a version.
func (s State) masksSecretsOnly() bool { return s.Memory.Applied != "" && !s.Memory.Conceals }

// ConcealEarlier masks the credentials and hashes in the rendered map of such a version. Terraform lets a provider
// rewrite a state before every plan, but without its private state, so no mask has a tag.
func ConcealEarlier(rendered map[string]string) map[string]string {
	var names object.HashedNames
	objects := map[string]*unstructured.Unstructured{}
	for key, text := range rendered {
		if obj := parseEntry(text); obj != nil {
			objects[key] = obj
			names = names.With(clusterInKey(key), obj.Object, true)
		}
	}
	concealed := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(rendered)) {
		text := rendered[key]
		if obj := objects[key]; obj != nil {
			before := object.Printable(obj.Object)
			object.Mask{}.Hiding(names).ConcealRest(clusterInKey(key), obj)
			if after := object.Printable(obj.Object); after != before {
				text = after
			}
		}
		if path, name, found := strings.Cut(key, ": "); found {
			key = path + ": " + names.Redact(object.WithoutHashes(name))
		}
		concealed[object.UnusedKey(concealed, key)] = text
	}
	return concealed
}

// asApplied returns the map of a tree that such a version has applied, as ConcealEarlier leaves it: more masking is no
// change to apply. It returns nil if the tree is another.
func asApplied(t *tree.Tree, prior State, display Display) *renderedMap {
	digests := map[string]bool{}
	for _, text := range prior.Rendered {
		digests[text] = object.IsDigest(text)
	}
	// Ignored fields come from the prior entries. One that is masked there may still be as the source has it.
	for _, entries := range []map[string]string{prior.Rendered, nil} {
		prior.Rendered = entries
		m := newRenderedMap(display, prior)
		m.masksSecretsOnly = true
		if m.addObjectsOf(t) != nil || m.digest() != prior.Memory.Applied {
			continue
		}
		for key, text := range m.entries {
			if digest := object.DigestText(text); digests[digest] {
				m.entries[key] = digest
			}
		}
		m.entries = ConcealEarlier(m.entries)
		return m
	}
	return nil
}

// Outline is Memory.Outline, with what the entries of such a version tell of passwords and claims.
func (s State) Outline(id, instance string) *record.Record {
	outline := s.Memory.Outline(id, instance)
	if outline == nil || !s.masksSecretsOnly() {
		return outline
	}
	entries := outline.EntriesByID()
	isOwn := func(id object.ID) bool { return entries[id] != nil }
	for _, entry := range outline.Entries {
		shown := parseEntry(s.Rendered[object.Mask{}.ShownID(entry.ID).Key(entry.Path())])
		entry.Data = record.GuessData(entry.Item, shown, isOwn)
	}
	return outline
}
