package flux

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Flux would apply new values to the old commit, or the reverse, and prune whatever that mixture lacks.
// A dependency that does not exist keeps it from acting, and leaves spec.suspend to people.

// freezeName is the name of that dependency. Flux's message shows it.
const freezeName = "the-end-of-terraform-apply"

// Freeze stops each HelmRelease and Kustomization of which more than one input changes.
func (Controller) Freeze(
	ctx context.Context, subject delegate.Subject, changed []*unstructured.Unstructured,
) (isFrozen bool, err error) {
	for _, manifest := range consumers(subject) {
		if countInputs(manifest, changed) < 2 {
			continue
		}
		live, err := control.Find(ctx, subject.Client, manifest)
		if err == nil && live != nil {
			// The answer to a request that the server has taken may be lost.
			isFrozen = true
			err = setFrozen(ctx, live, true)
		}
		if err != nil {
			return isFrozen, err
		}
	}
	return isFrozen, nil
}

// countInputs returns how many of objects are the consumer, its source or its values.
func countInputs(consumer *unstructured.Unstructured, objects []*unstructured.Unstructured) (count int) {
	s := control.Decode[state](consumer)
	inputs := append(s.Spec.ValuesFrom, s.source(), reference{consumer.GetKind(), consumer.GetName()})
	for _, obj := range objects {
		if slices.Contains(inputs, reference{obj.GetKind(), obj.GetName()}) {
			count++
		}
	}
	return count
}

// setFrozen leaves the dependencies that someone else has added.
func setFrozen(ctx context.Context, consumer *control.Object, isWanted bool) error {
	isFreeze := func(dependency map[string]any) bool { return dependency["name"] == freezeName }
	return consumer.Change(ctx, func() map[string]any {
		dependencies := object.Maps(object.Map(consumer.Object, "spec")["dependsOn"])
		if slices.ContainsFunc(dependencies, isFreeze) == isWanted {
			return nil
		}
		dependencies = slices.DeleteFunc(dependencies, isFreeze)
		if isWanted {
			dependencies = append(dependencies, map[string]any{"name": freezeName})
		} else if len(dependencies) == 0 {
			dependencies = nil
		}
		return map[string]any{"spec": map[string]any{"dependsOn": dependencies}}
	})
}
