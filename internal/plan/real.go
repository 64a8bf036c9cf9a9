package plan

import (
	"cmp"
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Real is a rendering with its real values.
type Real struct {
	// Tree is the shown tree, in which objects and hooks have their Real form where that differs.
	Tree   *tree.Tree
	Ledger record.Ledger
	Vault  record.Vault

	secrets []string
}

// Redact removes the real values from a message.
func (r *Real) Redact(message string) string { return object.RedactTexts(message, r.secrets) }

// Realize makes the real render of a shown one. ofReplaced are the generated values of the instance that a create
// replaces, or nil. Even with an error it returns a Real, for the caller to redact its messages with.
func (r *Run) Realize(
	ctx context.Context, in Input, memory Memory, shown *Rendering, ofReplaced hidden.Generated,
) (*Real, error) {
	config := in.hiddenConfig()
	// The plan has shown that the generated values change, or that the sensitive ones do.
	regenerates := hidden.Rotates(config, memory.hiddenPrior()) || memory.Lost
	isChangeShown := regenerates || memory.Sensitive != in.Sensitive.Digest(memory.Mask)

	memory.Ledger = hidden.BeginLedger(config, memory.hiddenPrior(), shown.usage)
	memory.Pins = shown.Pins
	load := r.recordOf(in, memory)
	rec, err := load(ctx)
	if err != nil {
		return &Real{}, err
	}
	vault, err := hidden.OpenVault(config, memory.hiddenPrior(), rec, ofReplaced)
	if err != nil {
		return &Real{}, err
	}
	second := realRender{env: r.newEnvironment(in, memory, load, vault), vault: vault, shown: shown}
	second.env.upgrades.decided = shown.Upgraded
	paired, err := second.render(ctx)
	if err == nil && !regenerates && !in.Root.Engine.Delegates() {
		paired, err = second.inherit(ctx, paired, rec)
	}
	if err == nil && !isChangeShown {
		err = hidden.CheckUnchanged(paired, rec)
	}
	ledger := hidden.FinishLedger(memory.Ledger, config, shown.Tree, shown.usage, second.env.renderer.Usage())
	return &Real{Tree: paired, Ledger: ledger, Vault: vault.Stored(), secrets: vault.Secrets()}, err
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

// inherit renders again if adopted objects have values in place of those that were just generated.
func (r realRender) inherit(ctx context.Context, paired *tree.Tree, rec *record.Record) (*tree.Tree, error) {
	hasInherited, err := r.vault.Inherit(ctx, paired, rec, r.env.run.Live)
	if !hasInherited {
		return paired, err
	}
	return r.render(ctx)
}
