package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Real is a rendering with its real values.
type Real struct {
	// Tree is the shown tree, in which objects and hooks have their Real form where that differs.
	Tree   *tree.Tree
	Ledger record.Ledger
	Vault  record.Vault

	texts []string
}

// Redact removes the real values from a message.
func (r *Real) Redact(message string) string { return object.RedactTexts(message, r.texts) }

// Realize makes the real render of a rendering. It returns a Real, to redact with, even with an error.
func (r *Run) Realize(ctx context.Context, in Input, memory Memory, shown *Rendering) (*Real, error) {
	real := &Real{Tree: shown.Tree, Ledger: memory.Ledger}
	ledger := &real.Ledger
	if shown.rotates {
		ledger.Calls, ledger.Visible = nil, nil
	}
	ledger.Rotation, ledger.WriteOnly, ledger.WriteOnlyVersion = in.Rotation, in.Sensitive.WriteOnlyShape, in.Sensitive.WriteOnlyVersion
	ledger.Visible = slices.Concat(ledger.Visible, shown.secrecy.revealed)
	announced := shown.rotates || memory.Lost || memory.Sensitive != in.Sensitive.digest(memory.Mask)

	memory.Pins, memory.Ledger = shown.Pins, *ledger
	p := newPinner(r, in, memory)
	p.vault = &vault{}
	err := p.openVault(ctx)
	if err == nil && shown.secrecy.substituted {
		real.Tree, err = p.renderReal(ctx, shown.Tree)
	}
	// A plan that has shown values as made anew gets new ones.
	if err == nil && !shown.rotates && !memory.Lost && in.Root.Engine == spec.Direct {
		var inherited bool
		if inherited, err = p.inherit(ctx, real.Tree); inherited {
			real.Tree, err = p.renderReal(ctx, shown.Tree)
		}
	}
	if err == nil && !announced {
		err = checkUnshown(real.Tree, p.stored)
	}
	real.Vault, real.texts = p.vault.Vault, p.vault.texts

	if ledger.Mask.Key == nil {
		ledger.Mask = object.NewMask(ManifestsOf(shown.Tree), slices.Concat(shown.secrecy.tagged, p.secrecy.tagged)...)
	}
	ledger.Sensitive = in.Sensitive.digest(ledger.Mask)
	for _, call := range shown.secrecy.calls {
		ledger.Calls = append(slices.Clip(ledger.Calls), ledger.Mask.Digest(call))
	}
	// What a chart has found before it was its own, as in an adoption, it goes on finding.
	for _, obj := range slices.Concat(shown.Objects, shown.Hooks) {
		if slices.Contains(shown.secrecy.found, obj.ID) {
			ledger.Visible = append(ledger.Visible, obj.ID)
		}
	}
	ledger.Calls = slices.Compact(slices.Sorted(slices.Values(ledger.Calls)))
	ledger.Visible = slices.Compact(slices.SortedFunc(slices.Values(ledger.Visible), object.ID.Compare))
	return real, err
}

// checkUnshown is the last guard of the promise that no password changes unless the plan says so.
func checkUnshown(t *tree.Tree, rec *record.Record) error {
	applied := map[object.ID]record.Forms{}
	if rec != nil {
		for _, entry := range rec.Entries {
			// A controller makes its own hidden values.
			if !entry.IsDelegated() {
				applied[entry.ID] = entry.Forms
			}
		}
	}
	for _, obj := range t.Objects {
		was, now := applied[obj.ID], obj.Forms()
		if was.Shown != nil && !obj.IsDelegated() && object.Canonical(was.Shown) == object.Canonical(now.AsShown()) && object.Canonical(was.Manifest) != object.Canonical(now.Manifest) {
			return hint.With(fmt.Errorf("%s: a hidden value of %s would change, and the plan shows no change of it", obj.Origin, obj.ID),
				"Nothing was changed. If that is meant, say so with a new sensitive_values_wo_version, which by itself makes no value anew.")
		}
	}
	return nil
}

func (p *pinner) renderReal(ctx context.Context, shown *tree.Tree) (*tree.Tree, error) {
	draft, err := tree.Expand(ctx, p.input.Root, p)
	if err != nil {
		return nil, cmp.Or(p.vault.failure, err)
	}
	real, err := p.place(ctx, draft, shown.Reviewed)
	if err != nil {
		return nil, err
	}
	paired := *shown
	if paired.Objects, err = pair(shown.Objects, real.Objects, true); err != nil {
		return nil, err
	}
	// A hook may have a generated name.
	if paired.Hooks, err = pair(shown.Hooks, real.Hooks, false); err != nil {
		return nil, err
	}
	for _, obj := range slices.Concat(paired.Objects, paired.Hooks) {
		if obj.Real != nil {
			p.vault.note(object.Hidden(obj.Real.Object, obj.Object)...)
		}
	}
	p.vault.Applications = map[string]map[string]any{}
	for _, node := range real.Nodes {
		if node.Manifest != nil {
			p.vault.Applications[record.UnderRoot(node.Path, "")] = node.Manifest
		}
	}
	return &paired, nil
}

// pair returns the shown objects with their real forms. The error names only what is shown.
func pair(shown, real []*tree.Object, sameNames bool) ([]*tree.Object, error) {
	const next = "Nothing was changed. A sensitive, generated or looked-up value may fill in an object, and may not decide its name or whether it exists: set that value in helm.values."
	paired := make([]*tree.Object, len(shown))
	for i, obj := range shown {
		if i == len(real) || obj.ID.GroupKind() != real[i].ID.GroupKind() || sameNames && obj.ID != real[i].ID {
			return nil, hint.With(fmt.Errorf("%s: the real values give other objects than the plan showed, starting at %s", obj.Origin, obj.ID), next)
		}
		paired[i] = new(*obj)
		if object.Canonical(obj.Object) != object.Canonical(real[i].Object) {
			paired[i].Real = real[i].Unstructured
		}
	}
	if len(real) > len(shown) {
		return nil, hint.With(errors.New(real[len(shown)].Origin.String()+": the real values give an object that the plan did not show"), next)
	}
	return paired, nil
}

// ManifestsOf returns the objects and hooks of trees, by their cluster.
func ManifestsOf(trees ...*tree.Tree) map[string][]*unstructured.Unstructured {
	manifests := map[string][]*unstructured.Unstructured{}
	for _, t := range trees {
		for _, obj := range slices.Concat(t.Objects, t.Hooks) {
			manifests[obj.ID.Cluster] = append(manifests[obj.ID.Cluster], obj.Unstructured)
		}
	}
	return manifests
}
