package plan

import (
	"cmp"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Display holds the choices about how objects are shown.
type Display struct {
	// CRDSchemas shows schemas in full, in place of their digests.
	CRDSchemas bool
	// Compact asks a refresh for the compact form.
	Compact bool
}

// Show returns the rendered map of a tree that has no state.
func Show(t *tree.Tree, display Display) (map[string]string, error) {
	return ShowMasked(t, display, object.Mask{})
}

// ShowMasked is Show under a mask with a key. The secret values that the mask was not made from get a tag.
func ShowMasked(t *tree.Tree, display Display, mask object.Mask) (map[string]string, error) {
	var prior State
	prior.Memory.Mask = mask
	m := newRenderedMap(display, prior)
	err := m.addTree(t)
	return m.entries, err
}

// renderedMap builds the attribute rendered. Plan and refresh share it, so that equal objects give equal text.
type renderedMap struct {
	display Display
	prior   State
	// mask is the prior state's, and hides the hashed names of the objects that are added.
	mask object.Mask
	// priorKeys holds a key of each object in the prior state, where its path may have been another.
	priorKeys map[object.ID]string
	// masksSecretsOnly asks for the entries as the provider versions before Memory.Conceals wrote them.
	masksSecretsOnly bool

	entries map[string]string
	// undrifted is entries as they would be without drift.
	undrifted map[string]string
	// unpreserved are the changed objects of which the prior state has only a digest, and so no ignored fields.
	unpreserved []object.ID
}

func newRenderedMap(display Display, prior State) *renderedMap {
	m := &renderedMap{
		display: display, prior: prior, mask: prior.Memory.shownMask(),
		priorKeys: map[object.ID]string{}, entries: map[string]string{}, undrifted: map[string]string{},
	}
	for _, item := range prior.Memory.Items {
		m.priorKeys[item.ID] = m.key(item.ID, item.Paths[0])
	}
	return m
}

// key returns an object's key. That has the object's name as the entry shows it.
func (m *renderedMap) key(id object.ID, path string) string {
	if m.masksSecretsOnly {
		return id.Key(path)
	}
	return m.mask.ShownID(id).Key(path)
}

// digest identifies the map as it would be without drift. Memory.Applied stores it.
func (m *renderedMap) digest() string { return object.DigestOfTexts(m.undrifted) }

func (m *renderedMap) addTree(t *tree.Tree) error {
	if m.prior.masksSecretsOnly() {
		if applied := asApplied(t, m.prior, m.display); applied != nil {
			m.entries, m.undrifted = applied.entries, applied.undrifted
			return nil
		}
	}
	return m.addObjectsOf(t)
}

func (m *renderedMap) addObjectsOf(t *tree.Tree) error {
	m.mask = m.prior.Memory.maskFor(t)
	applications := applicationsOf(t, nil)
	for _, obj := range t.Objects {
		rules := applications.Rules(itemOf(obj))
		observed := record.Observed{Managed: m.prior.Memory.Managed[obj.ID.String()]}
		for _, node := range obj.Claimants {
			if err := m.addObject(obj.ID, node.Path, obj.Object, rules, observed); err != nil {
				return err
			}
		}
	}
	m.addDeclarations(t.Declarations)
	for _, hook := range t.Hooks {
		m.addHook(hook.ID, hook.Claimants[0].Path, hook.Object)
	}
	return nil
}

// addEntry shows a recorded object as it was observed.
func (m *renderedMap) addEntry(entry *record.Entry, rules ignore.Rules, observed record.Observed) error {
	for _, path := range entry.Paths {
		if entry.Manifest != nil {
			if err := m.addObject(entry.ID, path, entry.AsShown(), rules, observed); err != nil {
				return err
			}
			continue
		}
		// The record was lost, and with it the manifest to compare with. State still has its text, unless an apply
		// has failed since that was to prune the object. The plan has to show that it leaves all the same.
		key := m.key(entry.ID, path)
		text, known := m.prior.Rendered[key]
		switch {
		case observed.Missing:
		case known:
			m.entries[key] = text
		case !entry.IsDelegated():
			m.entries[key] = identityText(m.mask.ShownID(entry.ID), entry.APIVersion)
		}
	}
	return nil
}

// identityText is the entry of an object whose contents are not known.
func identityText(id object.ID, apiVersion string) string {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(apiVersion)
	obj.SetKind(id.Kind)
	obj.SetNamespace(id.Namespace)
	obj.SetName(id.Name)
	return object.Printable(obj.Object)
}

func (m *renderedMap) addDeclarations(declarations []record.Declaration) {
	for _, declaration := range declarations {
		shown := &unstructured.Unstructured{Object: object.Unstructured(declaration.Manifest)}
		if !m.masksSecretsOnly {
			m.mask.Conceal(declaration.ID.Cluster, shown)
		}
		m.addFixed(declaration.ID, declaration.Path, object.Printable(shown.Object))
	}
}

func (m *renderedMap) addHook(id object.ID, path string, manifest map[string]any) {
	// Only an ignore rule can fail.
	text, _ := m.text(id, manifest, "", nil, record.Observed{})
	m.addFixed(id, path, text)
}

// addFixed adds an entry that never drifts.
func (m *renderedMap) addFixed(id object.ID, path, text string) {
	key := m.freeKey(id, path)
	m.entries[key] = text
	m.undrifted[key] = text
}

// freeKey numbers a key that is taken: by a hook of the same name for another event,
// or by the other side of a conflict between two applications of one path.
func (m *renderedMap) freeKey(id object.ID, path string) string {
	return object.UnusedKey(m.undrifted, m.key(id, path))
}

// addObject shows an object as it was observed. A missing object has no entry, so that the plan adds it.
func (m *renderedMap) addObject(
	id object.ID, path string, manifest map[string]any, rules ignore.Rules, observed record.Observed,
) error {
	key := m.freeKey(id, path)
	prior := cmp.Or(m.prior.Rendered[key], m.prior.Rendered[m.priorKeys[id]])
	if observed.Missing {
		prior = ""
	}
	undrifted, err := m.text(id, manifest, prior, rules, record.Observed{Managed: observed.Managed})
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	m.undrifted[key] = undrifted
	if len(rules) > 0 && object.IsDigest(prior) && prior != object.DigestText(undrifted) {
		m.unpreserved = append(m.unpreserved, id)
	}
	switch {
	case len(observed.Changes) > 0:
		m.entries[key], err = m.text(id, manifest, prior, rules, observed)
	case !observed.Missing:
		m.entries[key] = undrifted
	}
	return err
}

// text writes one entry. Ignored fields stay as the prior entry has them, since no
// apply changes them while the object exists.
func (m *renderedMap) text(
	id object.ID, manifest map[string]any, prior string, rules ignore.Rules, observed record.Observed,
) (string, error) {
	shown := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(manifest)}
	drift.Overlay(shown.Object, observed.Changes)
	if m.masksSecretsOnly {
		m.mask.Apply(id.Cluster, shown)
	} else {
		m.mask.Conceal(id.Cluster, shown)
	}
	if !m.display.CRDSchemas {
		object.FoldSchemas(shown)
	}
	if prior != "" && len(rules) > 0 && !object.IsDigest(prior) {
		var before map[string]any
		if err := kubejson.Unmarshal([]byte(prior), &before); err != nil {
			return "", fmt.Errorf("reading it from state: %w", err)
		}
		if err := rules.Preserve(shown.Object, before, observed.Managed); err != nil {
			return "", err
		}
	}
	return object.Printable(shown.Object), nil
}

// keepHeld gives held applications the entries that they have in the prior state, and leaves them out of the digest.
func (m *renderedMap) keepHeld(applications record.Applications) {
	isHeld := func(key string) bool { return applications[pathInKey(key)].Held }
	maps.DeleteFunc(m.undrifted, func(key, _ string) bool { return isHeld(key) })
	for key, text := range m.prior.Rendered {
		if isHeld(key) {
			m.entries[key] = text
		}
	}
}

// borrowedKeys returns the keys of the borrowed objects among items.
func (m *renderedMap) borrowedKeys(items []record.Item) (keys []string) {
	for _, item := range items {
		for _, path := range item.Paths {
			if item.Borrowed && item.Role == record.Rendered {
				keys = append(keys, m.key(item.ID, path))
			}
		}
	}
	return keys
}
