package standalone

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Apply writes the Secret, and returns the next memory. A Secret that exists is
// refused, unless isInState says that the resource has it already.
func Apply(ctx context.Context, client *cluster.Client, s Secret, memory Memory, isInState bool) (Memory, error) {
	live, err := client.Get(ctx, cluster.Secrets, s.Namespace, s.Name)
	if err != nil {
		return memory, err
	}
	if live != nil && !isInState {
		return memory, hint.With(existsError(live), "Choose another name, or import it.")
	}
	if memory.Mask.Key == nil {
		memory.Mask = object.NewMask(nil)
	}
	manifest := s.Object()
	if live == nil {
		err = client.EnsureControlNamespace(ctx, s.Namespace)
	} else if memory.Baseline != nil {
		changes := memory.changes(live)
		keepPrivateValues(s, memory, manifest, live, changes)
		err = memory.applied().reclaim(ctx, client, cluster.Secrets, manifest, live, changes)
	}
	if err != nil {
		return memory, err
	}
	request := manifest.DeepCopy()
	owner.Mark(request, s.Owner)
	answer, err := client.Apply(ctx, cluster.Secrets, request)
	if err != nil {
		redacted := fmt.Errorf("applying %s: %s", s.ID(), object.Redact(err.Error(), manifest))
		return memory, hint.With(redacted, "%s", hint.Of(err))
	}
	return memory.after(s, manifest, answer), nil
}

// keepPrivateValues copies into manifest the live private values that the plan shows no change of.
func keepPrivateValues(s Secret, memory Memory, manifest, live *unstructured.Unstructured, changes []drift.Change) {
	// A login goes with its server, so any change of the data sends all of it.
	isDataChanged := object.Canonical(memory.Shown["data"]) != object.Canonical(s.Shown()["data"])
	if isDataChanged || s.InState || memory.InState {
		return
	}
	for key := range s.Private {
		path := field.Names("data", key)
		value, isLive := path.Get(live.Object)
		hasDrifted := slices.ContainsFunc(changes, func(change drift.Change) bool { return slices.Equal(change.Path, path) })
		if isLive && !hasDrifted {
			path.Set(manifest.Object, value)
		}
	}
}

// Delete removes the Secret, if it is still the resource's.
func Delete(ctx context.Context, client *cluster.Client, s Secret) error {
	live, err := client.Get(ctx, cluster.Secrets, s.Namespace, s.Name)
	if live == nil || !isOwnedBy(s.Owner, live) {
		return err
	}
	return client.Delete(ctx, cluster.Secrets, live, metav1.DeletePropagationBackground)
}
