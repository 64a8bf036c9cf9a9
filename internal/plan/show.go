package plan

import (
	"cmp"
	"fmt"
	"strings"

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
	s := newShower(display, State{})
	return s.rendered, s.addTree(t)
}

// ShowMasked is Show under a mask with a key, which tells the secret values that it was not made from.
func ShowMasked(t *tree.Tree, display Display, mask object.Mask) (map[string]string, error) {
	var prior State
	prior.Memory.Mask = mask
	s := newShower(display, prior)
	return s.rendered, s.addTree(t)
}

// shower writes a rendered map. Plan and refresh share it, so that equal objects give equal text.
type shower struct {
	Display
	prior State

	rendered map[string]string
	// undrifted is rendered as it would be without drift.
	undrifted map[string]string
	// priorKeys holds a key of each object in the prior state, where its path may have been another.
	priorKeys map[object.ID]string
	// unpreserved are the changed objects whose ignored fields were wanted from a digest.
	unpreserved []object.ID
}

func newShower(display Display, prior State) *shower {
	s := &shower{Display: display, prior: prior, rendered: map[string]string{}, undrifted: map[string]string{}, priorKeys: map[object.ID]string{}}
	for _, item := range prior.Memory.Items {
		s.priorKeys[item.ID] = item.Key(item.Paths[0])
	}
	return s
}

func (s *shower) digest() string { return object.Digest(s.undrifted) }

func (s *shower) addTree(t *tree.Tree) error {
	applications := applicationsOf(t, nil, nil)
	for _, obj := range t.Objects {
		rules := applications.Rules(itemOf(obj))
		for _, node := range obj.Claimants {
			if err := s.add(obj.ID, node.Path, obj.Object, rules, record.Observed{Managed: s.prior.Memory.Managed[obj.ID.String()]}); err != nil {
				return err
			}
		}
	}
	s.addDeclarations(t.Declarations)
	for _, hook := range t.Hooks {
		s.addHook(hook.ID, hook.Claimants[0].Path, hook.Object)
	}
	return nil
}

func (s *shower) addDeclarations(declarations []record.Declaration) {
	for _, declaration := range declarations {
		key := s.freeKey(declaration.ID, declaration.Path)
		s.rendered[key] = object.Printable(declaration.Manifest)
		s.undrifted[key] = s.rendered[key]
	}
}

// freeKey numbers a key that is taken: by a hook of the same name for another event,
// or by the other side of a conflict between two applications of one path.
func (s *shower) freeKey(id object.ID, path string) string {
	key := id.Key(path)
	for number := 2; s.undrifted[key] != ""; number++ {
		key = fmt.Sprintf("%s (%d)", id.Key(path), number)
	}
	return key
}

// addHook shows a hook, which never drifts.
func (s *shower) addHook(id object.ID, path string, manifest map[string]any) {
	key := s.freeKey(id, path)
	// Only a rule can fail.
	s.rendered[key], _ = s.text(id, manifest, "", nil, record.Observed{})
	s.undrifted[key] = s.rendered[key]
}

// add shows an object as it was observed.
func (s *shower) add(id object.ID, path string, manifest map[string]any, rules ignore.Rules, observed record.Observed) (err error) {
	key := s.freeKey(id, path)
	prior := cmp.Or(s.prior.Rendered[key], s.prior.Rendered[s.priorKeys[id]])
	if observed.Missing {
		prior = ""
	}
	if s.undrifted[key], err = s.text(id, manifest, prior, rules, record.Observed{Managed: observed.Managed}); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if len(rules) > 0 && object.IsDigest(prior) && prior != object.DigestText(s.undrifted[key]) {
		s.unpreserved = append(s.unpreserved, id)
	}
	switch {
	case len(observed.Changes) > 0:
		s.rendered[key], err = s.text(id, manifest, prior, rules, observed)
	case !observed.Missing:
		s.rendered[key] = s.undrifted[key]
	}
	return err
}

// text writes one entry. Ignored fields stay as the prior entry has them, since no
// apply changes them while the object exists.
func (s *shower) text(id object.ID, manifest map[string]any, prior string, rules ignore.Rules, observed record.Observed) (string, error) {
	shown := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(manifest)}
	drift.Overlay(shown.Object, observed.Changes)
	s.prior.Memory.Mask.Apply(id.Cluster, shown)
	if !s.CRDSchemas {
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

// keepHeld makes the entries of held applications what they are in the prior state, if it has any.
func (s *shower) keepHeld(applications record.Applications) {
	isHeld := func(key string) bool { return applications[key[:strings.IndexAny(key, ":@")]].Held }
	for key := range s.undrifted {
		if isHeld(key) {
			delete(s.undrifted, key)
		}
	}
	for key, text := range s.prior.Rendered {
		if isHeld(key) {
			s.rendered[key] = text
		}
	}
}
