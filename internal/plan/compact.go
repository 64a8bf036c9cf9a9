package plan

import (
	"context"
	"maps"
	"reflect"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Terraform's own work grows with the size of the rendered map. In the compact form, a
// refresh puts digests in the place of entries, and a plan keeps those that still hold.
// A digest is of the entry's masked text, so it tells no more than that text would.

// Compact returns the rendered map of a refreshed state with digests for the entries that its sources
// still give. So one that has drifted, or that a new commit changes, is there for Terraform to compare.
func (r *Run) Compact(ctx context.Context, in Input, state State, display Display) map[string]string {
	in.Sensitive.WriteOnlyShape = state.Memory.WriteOnly
	rendering, err := r.Render(ctx, in, state.Memory)
	s := newShower(display, state)
	if err != nil || s.addTree(rendering.Tree) != nil {
		return state.Rendered
	}
	compact := maps.Clone(state.Rendered)
	for _, item := range state.Memory.Items {
		// A plan takes ignored fields from the prior entry, and a report tells from the rest what a removal deletes.
		if item.Role != record.Rendered || len(state.Memory.Applications.Rules(item)) > 0 || !reflect.ValueOf(item.Markers).IsZero() || item.Defines != "" || (tree.Claim{ID: item.ID}).IsNode() {
			continue
		}
		for _, path := range item.Paths {
			if key := item.Key(path); compact[key] != "" && compact[key] == s.rendered[key] {
				compact[key] = object.DigestText(compact[key])
			}
		}
	}
	return compact
}

// keepDigests puts back the digests of the prior state that the entries still have.
func (s *shower) keepDigests() {
	for key, text := range s.rendered {
		if prior := s.prior.Rendered[key]; object.IsDigest(prior) && prior == object.DigestText(text) {
			s.rendered[key] = prior
		}
	}
}

// unpreservedWarnings says where the plan cannot keep an ignored field as it was.
func (s *shower) unpreservedWarnings(root string) (warnings []tree.Warning) {
	for _, id := range s.unpreserved {
		warnings = append(warnings, tree.Warning{
			Path: root, Summary: "An ignored field may be shown with another value than it keeps",
			Detail: id.String() + " changes as ignore_differences starts to hold for it, and state has only its digest. The apply leaves the ignored fields as the cluster has them.",
		})
	}
	return warnings
}
