package standalone

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Companion is what was applied of the object that goes with a Secret.
type Companion struct {
	Manifest map[string]any  `json:"manifest"`
	Baseline *drift.Baseline `json:"baseline"`
}

func (c Companion) object() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: c.Manifest}
}

// changes passes over a suspension, for which whoever has made it has had a reason.
func (c Companion) changes(live *unstructured.Unstructured) []drift.Change {
	// Only a rule can fail.
	changes, _ := c.Baseline.Compare(c.Manifest, live, nil)
	return slices.DeleteFunc(changes, func(change drift.Change) bool { return slices.Equal(change.Path, field.Names("spec", "suspend")) })
}

// Observe adds the companion, as it is, to a resource's rendered map, and returns its drift.
func (c Companion) Observe(ctx context.Context, client *cluster.Client, path string, rendered map[string]string) (sentences []string, err error) {
	if c.Manifest == nil {
		return nil, nil
	}
	id := object.IDOf("", c.object())
	live, err := control.Find(ctx, client, c.object())
	if live == nil {
		return []string{id.String() + " was deleted"}, err
	}
	changes := c.changes(live.Unstructured)
	for _, change := range changes {
		sentences = append(sentences, fmt.Sprintf("%s: %s", id, change))
	}
	shown := c.object().DeepCopy().Object
	drift.Overlay(shown, changes)
	rendered[id.Key(path)] = object.Printable(shown)
	return sentences, err
}

// ApplyCompanion writes the companion of a Secret, and deletes a former one that it does not continue.
func ApplyCompanion(ctx context.Context, client *cluster.Client, s Secret, former Companion, formerOwner string) (Companion, error) {
	next := Companion{Manifest: s.Companion}
	isSame := former.Manifest != nil && next.Manifest != nil && object.IDOf("", former.object()) == object.IDOf("", next.object())
	if next.Manifest != nil {
		answer, err := next.write(ctx, client, s.Owner, former, isSame)
		if err != nil {
			return former, err
		}
		next.Baseline = drift.Accept(next.Manifest, answer)
	}
	if isSame {
		return next, nil
	}
	return next, former.Delete(ctx, client, formerOwner)
}

func (c Companion) write(ctx context.Context, client *cluster.Client, ownerID string, former Companion, continues bool) (*unstructured.Unstructured, error) {
	request := c.object().DeepCopy()
	resource, err := client.FreshResource(ctx, request.GroupVersionKind(), time.Now())
	if err != nil {
		return nil, err
	}
	live, err := client.Get(ctx, resource, request.GetNamespace(), request.GetName())
	switch {
	case err != nil:
		return nil, err
	case live != nil && !continues && owner.Of(live) != ownerID:
		return nil, hint.With(fmt.Errorf("%s exists and %s", object.IDOf("", live), owner.Describe(live)), "Choose another name, or delete it.")
	case live != nil && continues:
		if fields := drift.Reclaim(request, live, former.Baseline.Fields, former.Manifest, former.changes(live)); fields != nil {
			if _, err := client.PatchMetadata(ctx, resource, live, cluster.MetadataPatch{ResourceVersion: live.GetResourceVersion(), ManagedFields: fields}); err != nil {
				return nil, err
			}
		}
	}
	owner.Mark(request, ownerID)
	return client.Apply(ctx, resource, request)
}

// Delete removes the companion, if there is one and it is still its owner's.
func (c Companion) Delete(ctx context.Context, client *cluster.Client, ownerID string) error {
	if c.Manifest == nil {
		return nil
	}
	live, err := control.Find(ctx, client, c.object())
	if live == nil || owner.Of(live.Unstructured) != ownerID {
		return err
	}
	if err := client.Delete(ctx, live.Resource, live.Unstructured, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	return client.AwaitGone(ctx, live.Resource, live.Unstructured)
}
