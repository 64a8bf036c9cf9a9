package standalone

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// applied is the last apply of a Secret or of its companion. Both have their
// drift found and undone by core/drift, as the objects of an application do.
type applied struct {
	manifest map[string]any
	baseline *drift.Baseline
	// tolerated is a field whose change is no drift, or nil.
	tolerated field.Path
}

// changes returns how live has drifted.
func (a applied) changes(live *unstructured.Unstructured) []drift.Change {
	// Only an ignore rule can make the comparison fail, and there is none.
	changes, _ := a.baseline.Compare(a.manifest, live, nil)
	return slices.DeleteFunc(changes, func(change drift.Change) bool { return slices.Equal(change.Path, a.tolerated) })
}

// reclaim takes over, from other field managers, the fields of live that an apply of request has to remove.
func (a applied) reclaim(
	ctx context.Context, client *cluster.Client, resource cluster.Resource,
	request, live *unstructured.Unstructured, changes []drift.Change,
) error {
	managedFields := drift.Reclaim(request, live, a.baseline.Fields, a.manifest, changes)
	if managedFields == nil {
		return nil
	}
	patch := cluster.MetadataPatch{ResourceVersion: live.GetResourceVersion(), ManagedFields: managedFields}
	_, err := client.PatchMetadata(ctx, resource, live, patch)
	return err
}

// describe returns a sentence for each change.
func describe(id object.ID, changes []drift.Change) []string {
	var sentences []string
	for _, change := range changes {
		sentences = append(sentences, fmt.Sprintf("%s: %s", id, change))
	}
	return sentences
}

// printWith returns the entry of a rendered map for an object that has drifted.
func printWith(changes []drift.Change, shown map[string]any) string {
	drifted := (&unstructured.Unstructured{Object: shown}).DeepCopy().Object
	drift.Overlay(drifted, changes)
	return object.Printable(drifted)
}

// isOwnedBy goes by the mark alone, since a resource without a record remembers no UID.
func isOwnedBy(ownerID string, live *unstructured.Unstructured) bool {
	return owner.Names{ownerID}.Owns(live, "")
}

func existsError(live *unstructured.Unstructured) error {
	return fmt.Errorf("%s exists and %s", object.IDOf("", live), owner.Describe(live))
}
