package direct

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
)

// inspect compares an entry with its live object, which is nil if there is none.
func inspect(rec *record.Record, entry *record.Entry, live *unstructured.Unstructured) (record.Observed, error) {
	if entry.IsDelegated() {
		return inspectDelegated(rec, entry, live)
	}
	if live == nil || live.GetDeletionTimestamp() != nil {
		return record.Observed{Missing: !hasRunAndGone(entry)}, nil
	}
	var observed record.Observed
	if entry.Role != record.Rendered || entry.Baseline == nil {
		return observed, nil
	}
	switch {
	case !rec.Names().Owns(live, entry.UID):
		observed.Notes = []string{"now " + owner.Describe(live)}
	case live.GetUID() != entry.UID:
		observed.Notes = []string{"was deleted and made again"}
	case !owner.IsMarked(live, rec.ID):
		observed.Notes = []string{"has lost its owner mark"}
	}
	if live.GetAPIVersion() != entry.APIVersion {
		// The cluster has dropped that version, and the fields of another may differ.
		return observed, nil
	}
	var err error
	observed.Managed = drift.Managed(entry.Manifest, live)
	if observed.Changes, err = entry.Baseline.Compare(entry.Manifest, live, rec.Rules(entry.Item)); err == nil {
		observed.Changes, err = withSurplus(observed.Changes, entry.Item, entry.Manifest, live, rec.Rules(entry.Item))
	}
	return withoutRewrites(observed, entry, live), err
}

// withSurplus adds the fields of a handed object that would have its controller apply something else than the plan shows.
func withSurplus(changes []drift.Change, item record.Item, manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules) ([]drift.Change, error) {
	if item.HandedTo == spec.Direct {
		return changes, nil
	}
	return drift.WithSurplus(changes, handover.Steering(item.Kind), manifest, live, rules)
}

// hasRunAndGone reports whether the absence of an object is its own doing.
func hasRunAndGone(entry *record.Entry) bool {
	return entry.UID != "" && !entry.Unproven && health.RemovesItself(entry.Object())
}

// inspectDelegated is inspect for an object that a controller applies.
func inspectDelegated(rec *record.Record, entry *record.Entry, live *unstructured.Unstructured) (observed record.Observed, err error) {
	if live == nil || live.GetDeletionTimestamp() != nil {
		return record.Observed{Missing: !entry.Absent && !health.RemovesItself(entry.Object())}, nil
	}
	if entry.Baseline == nil || live.GetAPIVersion() != entry.APIVersion {
		return observed, nil
	}
	rules := rec.Rules(entry.Item)
	if len(rules) > 0 {
		observed.Managed = drift.Managed(entry.Manifest, live)
	}
	observed.Changes, err = entry.Baseline.Compare(entry.Manifest, live, rules)
	// No controller removes a field that it has not set.
	observed.Changes = slices.DeleteFunc(observed.Changes, func(change drift.Change) bool { return change.Verb == drift.Added })
	return withoutRewrites(observed, entry, live), err
}

// withoutRewrites drops what Argo CD does to its own objects whenever it stores them: it adds and removes empty fields.
func withoutRewrites(observed record.Observed, entry *record.Entry, live *unstructured.Unstructured) record.Observed {
	if !spec.IsNodeKind(entry.GroupKind()) {
		return observed
	}
	observed.Changes = slices.DeleteFunc(observed.Changes, func(change drift.Change) bool {
		sent, _ := change.Path.Get(entry.Manifest)
		found, _ := change.Path.Get(live.Object)
		return change.Verb != drift.Added && object.SameButForZeros(sent, found)
	})
	return observed
}
