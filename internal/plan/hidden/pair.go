package hidden

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Pair returns the shown tree with the forms that its objects and hooks have in the real one. The vault notes what
// the real tree has of secrets and of generated Applications. The error names only what the plan has shown.
func (v *Vault) Pair(shown, real *tree.Tree) (*tree.Tree, error) {
	paired := *shown
	var err error
	sameID := func(a, b object.ID) bool { return a == b }
	if paired.Objects, err = pairObjects(shown.Objects, real.Objects, sameID); err != nil {
		return nil, err
	}
	// A hook may have a generated name.
	sameKind := func(a, b object.ID) bool { return a.GroupKind() == b.GroupKind() }
	if paired.Hooks, err = pairObjects(shown.Hooks, real.Hooks, sameKind); err != nil {
		return nil, err
	}
	for _, obj := range slices.Concat(paired.Objects, paired.Hooks) {
		if obj.Real != nil {
			v.restoreTexts(obj)
			v.noteSecrets(object.Hidden(obj.Real.Object, obj.Object))
		}
	}
	v.stored.Applications = map[string]map[string]any{}
	for _, node := range real.Nodes {
		if node.Manifest != nil {
			v.stored.Applications[record.UnderRoot(node.Path, "")] = node.Manifest
		}
	}
	return &paired, nil
}

func pairObjects(shown, real []*tree.Object, correspond func(a, b object.ID) bool) ([]*tree.Object, error) {
	const next = "Nothing was changed. A sensitive, generated or looked-up value may fill in an object, " +
		"and may not decide its name or whether it exists: set that value in helm.values."
	paired := make([]*tree.Object, len(shown))
	for i, obj := range shown {
		if i == len(real) || !correspond(obj.ID, real[i].ID) {
			return nil, hint.With(fmt.Errorf(
				"%s: the real values give other objects than the plan showed, starting at %s", obj.Origin, obj.ID), next)
		}
		paired[i] = new(*obj)
		if object.Canonical(obj.Object) != object.Canonical(real[i].Object) {
			paired[i].Real = real[i].Unstructured
		}
	}
	if len(real) > len(shown) {
		extra := real[len(shown)]
		return nil, hint.With(fmt.Errorf(
			"%s: the real values give an object that the plan did not show", extra.Origin), next)
	}
	return paired, nil
}

// CheckUnchanged refuses a paired tree in which a hidden value differs from the record's while its object looks the
// same. It is the last guard of the promise that no password changes unless the plan says so. rec may be nil.
func CheckUnchanged(paired *tree.Tree, rec *record.Record) error {
	entries := rec.EntriesByID()
	for _, obj := range paired.Objects {
		was := entries[obj.ID]
		if was == nil || was.Shown == nil {
			continue
		}
		// A controller makes its own hidden values.
		if was.IsDelegated() || obj.IsDelegated() {
			continue
		}
		now := obj.Forms()
		looksSame := object.Canonical(was.Shown) == object.Canonical(now.AsShown())
		if looksSame && object.Canonical(was.Manifest) != object.Canonical(now.Manifest) {
			return hint.With(
				fmt.Errorf("%s: a hidden value of %s would change, and the plan shows no change of it", obj.Origin, obj.ID),
				"Nothing was changed. If that is meant, say so with a new sensitive_values_wo_version, "+
					"which by itself regenerates no value.")
		}
	}
	return nil
}
