package live

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Observe compares each object of a record with the snapshot, and sums up their health.
func Observe(rec *record.Record, snapshot *Snapshot, healthOf HealthOf) (*record.Observation, error) {
	observation := &record.Observation{Record: rec, Objects: map[object.ID]record.Observed{}, Health: health.Healthy}
	for _, entry := range rec.Entries {
		if snapshot.IsUnreadable(entry.ID) || entry.Role == record.Hooked || rec.Applications.IsHeld(entry.Item) {
			continue
		}
		obj := snapshot.Get(entry.ID)
		observed, err := Compare(rec, entry, obj)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.ID, err)
		}
		observation.Objects[entry.ID] = observed
		if entry.Role != record.Rendered {
			continue
		}
		if observed.Missing {
			observation.Health = health.Worse(observation.Health, health.Missing)
		} else if obj != nil {
			status := healthOf(entry.Cluster, obj).Status
			observation.Health = health.Worse(observation.Health, status)
			if status == health.Degraded {
				observation.Degraded = append(observation.Degraded, entry)
			}
		}
	}
	return observation, nil
}

// Compare returns the drift of an entry of rec. obj is its live object, or nil if there is none.
func Compare(rec *record.Record, entry *record.Entry, obj *unstructured.Unstructured) (record.Observed, error) {
	if obj == nil || obj.GetDeletionTimestamp() != nil {
		return record.Observed{Missing: isMissed(entry)}, nil
	}
	if entry.Baseline == nil {
		return record.Observed{}, nil
	}
	if entry.IsDelegated() {
		return compareWorkload(entry, obj, rec.Rules(entry.Item))
	}
	if entry.Role != record.Rendered {
		return record.Observed{}, nil
	}
	if entry.IsSharedCRD() && !rec.Names().Owns(obj, entry.UID) {
		// Another release of the chart has it now.
		return record.Observed{}, nil
	}
	observed := record.Observed{Notes: ownershipNotes(rec, entry, obj)}
	if !isSameVersion(entry, obj) {
		return observed, nil
	}
	rules := rec.Rules(entry.Item)
	changes, err := entry.Baseline.Compare(entry.Manifest, obj, rules)
	if err == nil {
		changes, err = WithSurplus(changes, entry.Item, entry.Manifest, obj, rules)
	}
	observed.Changes = withoutRewrites(changes, entry, obj)
	observed.Managed = drift.Managed(entry.Manifest, obj)
	return observed, err
}

// isMissed reports whether the absence of an object is drift.
func isMissed(entry *record.Entry) bool {
	if entry.IsDelegated() {
		return !entry.Absent && !health.RemovesItself(entry.Object())
	}
	return !entry.HasRunAndGone()
}

// isSameVersion is false if the cluster has dropped the applied version. The fields of another may differ.
func isSameVersion(entry *record.Entry, obj *unstructured.Unstructured) bool {
	return obj.GetAPIVersion() == entry.APIVersion
}

func ownershipNotes(rec *record.Record, entry *record.Entry, obj *unstructured.Unstructured) []string {
	switch {
	case !rec.Names().Owns(obj, entry.UID):
		return []string{"now " + owner.Describe(obj)}
	case obj.GetUID() != entry.UID:
		return []string{"was deleted and made again"}
	case !owner.IsMarked(obj, rec.ID):
		return []string{"has lost its owner mark"}
	}
	return nil
}

// compareWorkload is Compare for an object that a controller applies.
func compareWorkload(entry *record.Entry, obj *unstructured.Unstructured, rules ignore.Rules) (record.Observed, error) {
	var observed record.Observed
	if !isSameVersion(entry, obj) {
		return observed, nil
	}
	if len(rules) > 0 {
		observed.Managed = drift.Managed(entry.Manifest, obj)
	}
	changes, err := entry.Baseline.Compare(entry.Manifest, obj, rules)
	// No controller removes a field that it has not set.
	changes = slices.DeleteFunc(changes, func(change drift.Change) bool { return change.Verb == drift.Added })
	observed.Changes = withoutRewrites(changes, entry, obj)
	return observed, err
}

// WithSurplus adds to changes the live fields of a handed-over object that would have its controller apply
// something else than the plan shows.
func WithSurplus(
	changes []drift.Change, item record.Item, manifest map[string]any, obj *unstructured.Unstructured, rules ignore.Rules,
) ([]drift.Change, error) {
	var paths []field.Path
	for _, name := range item.HandedTo.Capabilities().Steering[item.Kind] {
		paths = append(paths, field.Names(strings.Split("spec."+name, ".")...))
	}
	return drift.WithSurplus(changes, paths, manifest, obj, rules)
}

// withoutRewrites drops what Argo CD does to its own objects whenever it stores them: it adds and removes empty fields.
func withoutRewrites(changes []drift.Change, entry *record.Entry, obj *unstructured.Unstructured) []drift.Change {
	if !spec.IsNodeKind(entry.GroupKind()) {
		return changes
	}
	return slices.DeleteFunc(changes, func(change drift.Change) bool {
		sent, _ := change.Path.Get(entry.Manifest)
		found, _ := change.Path.Get(obj.Object)
		return change.Verb != drift.Added && object.SameButForZeros(sent, found)
	})
}
