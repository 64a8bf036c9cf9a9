package standalone

import (
	"context"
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

func (c Companion) id() object.ID { return object.IDOf("", c.object()) }

func (c Companion) applied() applied {
	// Whoever has suspended the object has had a reason.
	return applied{manifest: c.Manifest, baseline: c.Baseline, tolerated: field.Names("spec", "suspend")}
}

// Observe adds the companion, as it is, to a resource's rendered map, and returns its drift.
func (c Companion) Observe(
	ctx context.Context, client *cluster.Client, path string, rendered map[string]string,
) (sentences []string, err error) {
	if c.Manifest == nil {
		return nil, nil
	}
	live, err := control.Find(ctx, client, c.object())
	if live == nil {
		return []string{c.id().String() + " was deleted"}, err
	}
	changes := c.applied().changes(live.Unstructured)
	rendered[c.id().Key(path)] = printWith(changes, c.Manifest)
	return describe(c.id(), changes), err
}

// ApplyCompanion writes the companion of a Secret, and deletes the former companion if that is another object.
func ApplyCompanion(
	ctx context.Context, client *cluster.Client, s Secret, former Companion, formerOwner string,
) (Companion, error) {
	next := Companion{Manifest: s.Companion}
	isSame := former.Manifest != nil && next.Manifest != nil && former.id() == next.id()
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

func (c Companion) write(
	ctx context.Context, client *cluster.Client, ownerID string, former Companion, continues bool,
) (*unstructured.Unstructured, error) {
	request := c.object().DeepCopy()
	resource, err := client.FreshResource(ctx, request.GroupVersionKind(), time.Now())
	if err != nil {
		return nil, err
	}
	live, err := client.Get(ctx, resource, request.GetNamespace(), request.GetName())
	switch {
	case err != nil:
		return nil, err
	case live == nil:
	case continues:
		last := former.applied()
		if err := last.reclaim(ctx, client, resource, request, live, last.changes(live)); err != nil {
			return nil, err
		}
	case !isOwnedBy(ownerID, live):
		return nil, hint.With(existsError(live), "Choose another name, or delete it.")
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
	if live == nil || !isOwnedBy(ownerID, live.Unstructured) {
		return err
	}
	if err := client.Delete(ctx, live.Resource, live.Unstructured, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	return client.AwaitGone(ctx, live.Resource, live.Unstructured)
}
