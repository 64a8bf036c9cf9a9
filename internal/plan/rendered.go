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
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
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
	var objects []observedObject
	for _, obj := range t.Objects {
		rules := applications.Rules(itemOf(obj))
		observed := record.Observed{Managed: m.prior.Memory.Managed[obj.ID.String()]}
		for _, node := range obj.Claimants {
			objects = append(objects, observedObject{obj.ID, node.Path, obj.Object, rules, observed})
		}
	}
	if err := m.addObjects(objects); err != nil {
		return err
	}
	m.addDeclarations(t.Declarations)
	for _, hook := range t.Hooks {
		m.addHook(hook.ID, hook.Claimants[0].Path, hook.Object)
	}
	return nil
}

// addLost shows a recorded object without a manifest to compare with, which was lost with the record. State still has
// its text, unless an apply has failed since that was to prune the object. The plan must still show that the
// object is pruned.
func (m *renderedMap) addLost(entry *record.Entry, path string, observed record.Observed) {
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

// observedObject is an object under one of its paths, as it was observed.
type observedObject struct {
	id       object.ID
	path     string
	manifest map[string]any
	rules    ignore.Rules
	observed record.Observed
}

// shownObject is an object's entry with its drift, and without.
type shownObject struct {
	observedObject
	key, prior, text, undrifted string
}

// unwritten keeps an entry's key until its text is there. To freeKey, a key without a text is free.
const unwritten = "unwritten"

// addObjects shows objects. A missing object has no entry, so that the plan adds it.
func (m *renderedMap) addObjects(objects []observedObject) error {
	var all []*shownObject
	for _, obj := range objects {
		shown := &shownObject{observedObject: obj, key: m.freeKey(obj.id, obj.path)}
		m.undrifted[shown.key] = unwritten
		if !obj.observed.Missing {
			shown.prior = cmp.Or(m.prior.Rendered[shown.key], m.prior.Rendered[m.priorKeys[obj.id]])
		}
		all = append(all, shown)
	}
	if err := parallel.Compute(all, m.writeTexts); err != nil {
		return err
	}
	for _, shown := range all {
		m.store(shown)
	}
	return nil
}

// writeTexts changes only shown, so it may run for several objects at once.
func (m *renderedMap) writeTexts(shown *shownObject) (err error) {
	withoutDrift := record.Observed{Managed: shown.observed.Managed}
	shown.undrifted, err = m.text(shown.id, shown.manifest, shown.prior, shown.rules, withoutDrift)
	shown.text = shown.undrifted
	if err == nil && len(shown.observed.Changes) > 0 {
		shown.text, err = m.text(shown.id, shown.manifest, shown.prior, shown.rules, shown.observed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", shown.key, err)
	}
	return nil
}

func (m *renderedMap) store(shown *shownObject) {
	m.undrifted[shown.key] = shown.undrifted
	if len(shown.observed.Changes) > 0 || !shown.observed.Missing {
		m.entries[shown.key] = shown.text
	}
	if len(shown.rules) > 0 && object.IsDigest(shown.prior) && shown.prior != object.DigestText(shown.undrifted) {
		m.unpreserved = append(m.unpreserved, shown.id)
	}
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
