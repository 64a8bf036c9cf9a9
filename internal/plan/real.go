package plan

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Real is a rendering with its real values.
type Real struct {
	// Tree is the shown tree, in which objects and hooks have their Real form where that differs.
	Tree   *tree.Tree
	Ledger record.Ledger
	Vault  record.Vault
	// HasTakenSetAside reports that Vault has what it needs of the values that a destroy has set aside.
	HasTakenSetAside bool
	// LacksRecord reports a create whose id has no stored record.
	LacksRecord bool

	secrets []string
	vault   *hidden.Vault
}

// Redact removes the real values from a message.
func (r *Real) Redact(message string) string { return object.RedactTexts(message, r.secrets) }

// Realize makes the real render of a shown one. ofReplaced are the generated values of the instance that a create
// replaces, or nil. Even with an error it returns a Real, for the caller to redact its messages with.
func (r *Run) Realize(
	ctx context.Context, in Input, prior State, shown *Rendering, ofReplaced hidden.Generated,
) (*Real, error) {
	config, memory := in.hiddenConfig(), prior.Memory
	replacesOtherRotation := len(ofReplaced) > 0 && ofReplaced[in.Rotation] == nil
	rotates := hidden.Rotates(config, memory.hiddenPrior()) || replacesOtherRotation
	// The plan has shown that the hidden values change, or has had no record to compare them with.
	isChangeShown := rotates || memory.Lost || changesHiddenValues(in, memory, shown)
	// Without the key, no encrypted value can be compared with the record.
	lacksKey := in.Decrypt == nil && shown.usage.Encrypted() != ""

	memory.Ledger = hidden.BeginLedger(config, memory.hiddenPrior(), shown.usage)
	memory.Pins = shown.Pins
	load := r.recordOf(in, memory)
	rec, err := load(ctx)
	if err != nil {
		return &Real{}, err
	}
	vault, err := hidden.OpenVault(config, memory.hiddenPrior(), rec, ofReplaced, shown.usage)
	if err != nil {
		return &Real{}, err
	}
	var setAside *store.SetAside
	if memory.ID == "" && shown.usage.Generates() {
		if setAside, err = r.setAside(ctx, in.ID()); err != nil {
			return &Real{}, err
		}
	}
	live := r.Live
	if setAside != nil {
		vault.FallBackOn(setAside.Values[in.Rotation])
		live = r.liveOr(setAside.Holders, in.Rotation)
	}
	second := realRender{env: r.newEnvironment(in, memory, load, vault), vault: vault, shown: shown}
	second.env.upgrades.decided = shown.Upgraded
	paired, err := second.render(ctx)
	if err == nil && !rotates && !in.Root.Engine.Delegates() {
		standing := hidden.Standing{
			Prior: memory.hiddenPrior(), Record: rec, Live: live, Compared: comparedWith(prior, shown.Tree),
		}
		paired, err = vault.Inherit(ctx, paired, standing, func() (*tree.Tree, error) { return second.render(ctx) })
	}
	if err == nil && !isChangeShown && !lacksKey {
		err = hidden.CheckUnchanged(paired, rec)
	}
	ledger := hidden.FinishLedger(memory.Ledger, config, shown.Tree, shown.usage, second.env.renderer.Usage())
	ledger = vault.WithKeyless(config, ledger)
	return &Real{
		Tree: paired, Ledger: ledger, Vault: vault.Stored(), secrets: vault.Secrets(), vault: vault,
		HasTakenSetAside: setAside != nil && !vault.HasNewPassword(), LacksRecord: memory.ID == "" && rec == nil,
	}, err
}

// changesHiddenValues reports whether the sensitive or the encrypted values are others than were last applied.
func changesHiddenValues(in Input, memory Memory, shown *Rendering) bool {
	return memory.Sensitive != in.Sensitive.Digest(memory.Mask) || memory.Encrypted != shown.usage.Encrypted()
}

// setAside returns the generated values that a destroy of id has set aside, or nil.
func (r *Run) setAside(ctx context.Context, id string) (*store.SetAside, error) {
	client, err := r.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return nil, err
	}
	return store.Store{Client: client}.LoadGenerated(ctx, id)
}

// liveOr returns a Live for which a holder stands in for its deleted object.
func (r *Run) liveOr(holders []store.Holder, rotation string) hidden.LiveFunc {
	return func(ctx context.Context, id object.ID, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		live, err := r.Live(ctx, id, obj)
		i := slices.IndexFunc(holders, func(holder store.Holder) bool {
			return holder.ID == id && holder.Rotation == rotation
		})
		if live != nil || err != nil || i < 0 {
			return live, err
		}
		return &unstructured.Unstructured{Object: holders[i].Object}, nil
	}
}

// realRender renders a shown tree again, with the values in a vault.
type realRender struct {
	env   *environment
	vault *hidden.Vault
	shown *Rendering
}

// render returns the shown tree, paired with its real forms.
func (r realRender) render(ctx context.Context) (*tree.Tree, error) {
	if !r.shown.HasPlaceholders() {
		return r.shown.Tree, nil
	}
	expanded, err := tree.Expand(ctx, r.env.input.Root, r.env)
	if err != nil {
		return nil, cmp.Or(r.vault.Failure(), err)
	}
	real, err := r.env.place(ctx, expanded, r.shown.Reviewed)
	if err != nil {
		return nil, err
	}
	return r.vault.Pair(r.shown.Tree, real)
}
