package plan

import (
	"context"
	"maps"
	"reflect"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Terraform's own work grows with the size of the rendered map. In the compact form, a refresh puts digests in the
// place of entries, and a plan keeps the digests of the entries that do not change. A digest is of the entry's masked
// text, so it tells no more than that text would.

// Compact returns the rendered map of a refreshed state with digests for the entries that its sources still give.
// An entry that has drifted, or that a new commit changes, stays in full for Terraform to compare.
func (r *Run) Compact(ctx context.Context, in Input, state State, display Display) map[string]string {
	rendering, err := r.Render(ctx, in.forRefresh(state.Memory), state.Memory)
	if err != nil {
		return state.Rendered
	}
	next := newRenderedMap(display, state)
	if err := next.addTree(rendering.Tree); err != nil {
		return state.Rendered
	}
	compact := maps.Clone(state.Rendered)
	for _, item := range state.Memory.Items {
		if item.Role != record.Rendered || needsFullText(item, state.Memory.Applications) {
			continue
		}
		for _, path := range item.Paths {
			if key := next.key(item.ID, path); compact[key] != "" && compact[key] == next.entries[key] {
				compact[key] = object.DigestText(compact[key])
			}
		}
	}
	return compact
}

// needsFullText reports whether something reads an object's entry in the prior state. A plan takes ignored fields
// from it, and the change report tells from markers, passwords, CRDs and Applications what a removal deletes.
func needsFullText(item record.Item, applications record.Applications) bool {
	hasIgnoredFields := len(applications.Rules(item)) > 0
	hasMarkers := !reflect.ValueOf(item.Markers).IsZero()
	deletesOthers := item.Defines != "" || tree.Claim{ID: item.ID}.IsNode()
	bearsOnRemovals := hasMarkers || deletesOthers || item.Data != record.Data{}
	return hasIgnoredFields || bearsOnRemovals
}

// unpreservedWarnings names the objects whose ignored fields the plan cannot show as they were.
func unpreservedWarnings(root string, unpreserved []object.ID) (warnings []tree.Warning) {
	for _, id := range unpreserved {
		warnings = append(warnings, tree.Warning{
			Path: root, Code: warncode.IgnoredFieldUnknown,
			Detail: id.String() + " changes as ignore_differences starts to hold for it, and state has only its digest. " +
				"The apply leaves the ignored fields as the cluster has them.",
		})
	}
	return warnings
}

// withDigestsOf returns full with the digests of the prior state in place of the entries that have not changed.
func withDigestsOf(full, prior entries) entries {
	kept := maps.Clone(full)
	for key, text := range full {
		if object.IsDigest(prior[key]) && prior[key] == object.DigestText(text) {
			kept[key] = prior[key]
		}
	}
	return kept
}

// isSameEntry reports whether an entry of state is a text, or the digest of that text.
func isSameEntry(inState, text string) bool {
	return inState == text || inState == object.DigestText(text)
}
