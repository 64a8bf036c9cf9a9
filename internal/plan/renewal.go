package plan

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Renewal returns the generated certificates that the next apply of a refreshed state has to renew. Only a real
// render tells which call has made a certificate, so it makes one if the record has any that is due.
func (r *Run) Renewal(ctx context.Context, in Input, state State, rec *record.Record, now time.Time) hidden.Renewal {
	holders := hidden.HoldersOfDue(rec, now)
	if len(holders) == 0 {
		return hidden.Renewal{}
	}
	in = in.forRefresh(state.Memory)
	ids := slices.SortedFunc(maps.Keys(holders), object.ID.Compare)
	state.Memory.Renewal = hidden.Renewal{Objects: ids}
	real := r.tryRealize(ctx, in, state)
	if real != nil && needsItsLookups(real.Tree, holders, state.Memory.Visible) {
		ids = slices.DeleteFunc(ids, func(id object.ID) bool { return slices.Contains(state.Memory.Visible, id) })
		state.Memory.Renewal = hidden.Renewal{Objects: ids}
		real = r.tryRealize(ctx, in, state)
	}
	if real == nil {
		return hidden.Renewal{}
	}
	slots := real.vault.DueSlots(in.hiddenConfig(), state.Memory.Ledger, now)
	if len(slots) == 0 {
		return hidden.Renewal{}
	}
	return hidden.Renewal{Slots: slots, Objects: ids}
}

// tryRealize returns nil if the sources cannot be rendered. A refresh does not need them, and a plan will report it.
func (r *Run) tryRealize(ctx context.Context, in Input, state State) *Real {
	shown, err := r.Render(ctx, in, state.Memory)
	if err != nil {
		return nil
	}
	real, err := r.Realize(ctx, in, state, shown, nil)
	if err != nil {
		return nil
	}
	return real
}

// needsItsLookups reports whether an object that its chart looks up has lost data in a render without that lookup.
// It then holds more than generated values, such as an adopted password.
func needsItsLookups(t *tree.Tree, holders map[object.ID]record.Forms, visible []object.ID) bool {
	return slices.ContainsFunc(slices.Concat(t.Objects, t.Hooks), func(obj *tree.Object) bool {
		recorded, isHolder := holders[obj.ID]
		if !isHolder || !slices.Contains(visible, obj.ID) {
			return false
		}
		return object.Canonical(recorded.Manifest["data"]) != object.Canonical(obj.Forms().Manifest["data"])
	})
}

func renewalWarnings(usage hidden.Usage) (warnings []tree.Warning) {
	for _, path := range usage.Renewing() {
		warnings = append(warnings, tree.Warning{
			Path: path, Code: warncode.CertificateRenewed,
			Detail: "It is in the last third of its life, or is an authority that has lost its key and has to sign. " +
				"What it has signed is renewed with it. A pod that reads it only at its start has to be restarted.",
		})
	}
	return warnings
}
