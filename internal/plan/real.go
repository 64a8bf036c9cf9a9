package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// vault holds the real values during the real render.
type vault struct {
	record.Vault

	lock sync.Mutex
	// texts are the real values, to be kept out of messages.
	texts []string
	// failure is a fault that is safe to name, which a real render's own error is not.
	failure error
}

func (v *vault) note(texts ...string) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.texts = append(v.texts, texts...)
}

func (v *vault) noteLeaves(real, shown any) {
	eachLeaf(real, shown, func(text string) { v.note(text) })
}

func (v *vault) fail(err error) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.failure = err
	return err
}

// keep returns the value of a call, made once. Making a key takes long, so that happens outside the lock.
func (v *vault) keep(call string, generate func() (json.RawMessage, error)) (value json.RawMessage, err error) {
	v.lock.Lock()
	value = v.Generated[call]
	v.lock.Unlock()
	if value == nil {
		if value, err = generate(); err != nil {
			return nil, err
		}
		v.lock.Lock()
		if v.Generated[call] == nil {
			v.Generated[call] = value
		}
		value = v.Generated[call]
		v.lock.Unlock()
	}
	var decoded any
	if kubejson.Unmarshal(value, &decoded) == nil {
		v.noteLeaves(decoded, nil)
	}
	return value, nil
}

// record returns the resource's stored record, or nil. Only this resource's apply changes it.
func (p *pinner) record(ctx context.Context) (*record.Record, error) {
	p.recordOnce.Do(func() {
		var client *cluster.Client
		if client, p.recordErr = p.run.Clusters.Client(ctx, cluster.Home); p.recordErr == nil {
			p.stored, p.recordErr = record.Store{Client: client}.Load(ctx, cmp.Or(p.given.ID, p.input.ID()))
		}
	})
	return p.stored, p.recordErr
}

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
	real := &Real{Tree: shown.Tree, Ledger: nextLedger(in, memory.Ledger, shown)}
	memory.Pins, memory.Visible, memory.Rotation = shown.Pins, slices.Concat(memory.Visible, shown.secrecy.revealed), in.Rotation
	if shown.rotates {
		memory.Visible = nil
	}
	p := newPinner(r, in, memory)
	p.vault = &vault{}
	err := p.openVault(ctx)
	if err == nil && shown.secrecy.substituted {
		real.Tree, err = p.renderReal(ctx, shown.Tree)
	}
	real.Vault, real.texts = p.vault.Vault, p.vault.texts
	if real.Ledger.Mask.Key == nil {
		real.Ledger.Mask = object.NewMask(manifestsOf(shown.Tree), slices.Concat(shown.secrecy.tagged, p.secrecy.tagged)...)
	}
	for _, call := range shown.secrecy.calls {
		real.Ledger.Calls = append(real.Ledger.Calls, real.Ledger.Mask.Digest(call))
	}
	real.Ledger.Calls = slices.Compact(slices.Sorted(slices.Values(real.Ledger.Calls)))
	return real, err
}

func nextLedger(in Input, ledger record.Ledger, shown *Rendering) record.Ledger {
	if shown.rotates {
		ledger.Calls, ledger.Visible = nil, nil
	}
	ledger.Rotation, ledger.WriteOnly, ledger.WriteOnlyVersion = in.Rotation, in.Sensitive.WriteOnlyShape, in.Sensitive.WriteOnlyVersion
	visible := slices.Concat(ledger.Visible, shown.secrecy.revealed)
	// What a chart has found before it was the resource's own, as in an adoption, it goes on finding.
	for _, obj := range shown.Objects {
		if slices.Contains(shown.secrecy.found, obj.ID) {
			visible = append(visible, obj.ID)
		}
	}
	ledger.Visible = slices.Compact(slices.SortedFunc(slices.Values(visible), object.ID.Compare))
	return ledger
}

// openVault takes from the record the values that this plan shows no change of.
func (p *pinner) openVault(ctx context.Context) error {
	sensitive := p.input.Sensitive
	p.vault.Generated, p.vault.WriteOnly = map[string]json.RawMessage{}, sensitive.WriteOnly
	rec, err := p.record(ctx)
	if rec != nil && rec.Ledger.Rotation == p.input.Rotation {
		maps.Copy(p.vault.Generated, rec.Vault.Generated)
	}
	// A create that resumes has shown nothing as unchanged.
	if rec != nil && p.given.ID != "" && rec.Ledger.WriteOnlyVersion == sensitive.WriteOnlyVersion &&
		object.Canonical(rec.Ledger.WriteOnly) == object.Canonical(sensitive.WriteOnlyShape) {
		p.vault.WriteOnly = rec.Vault.WriteOnly
	}
	p.vault.noteLeaves(sensitive.Values, nil)
	p.vault.noteLeaves(p.vault.WriteOnly, nil)
	return err
}

func (p *pinner) renderReal(ctx context.Context, shown *tree.Tree) (*tree.Tree, error) {
	draft, err := tree.Expand(ctx, p.input.Root, p)
	if err != nil {
		return nil, cmp.Or(p.vault.failure, err)
	}
	real, err := draft.Place(ctx, scopes{run: p.run, promised: p.input.APIVersions})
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
			p.vault.noteLeaves(obj.Real.Object, obj.Object)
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

func manifestsOf(t *tree.Tree) []*unstructured.Unstructured {
	var manifests []*unstructured.Unstructured
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		manifests = append(manifests, obj.Unstructured)
	}
	return manifests
}
