package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ErrTaken means that another resource has adopted an object while this run was under way.
var ErrTaken = errors.New("it has changed hands during this run")

// OwnerGuard keeps a session from writing over the objects of others. A Lease keeps apart only the runs of
// one resource, so another resource may adopt an object at any moment. It is safe for concurrent use.
type OwnerGuard struct {
	Adoption adopt.Policy

	id   string
	lock sync.Mutex
	// marks holds the id in the owner mark of each object, as it was first read or last written.
	marks map[object.ID]string
}

func newOwnerGuard(id string, adoption adopt.Policy, snapshot *live.Snapshot, items []record.Item) *OwnerGuard {
	guard := &OwnerGuard{Adoption: adoption, id: id, marks: map[object.ID]string{}}
	for _, item := range items {
		guard.Saw(item.ID, snapshot.Get(item.ID))
	}
	return guard
}

// Saw notes whose mark an object has. obj is nil if the object does not exist.
func (g *OwnerGuard) Saw(id object.ID, obj *unstructured.Unstructured) {
	var mark string
	if obj != nil {
		mark = owner.Of(obj)
	}
	g.lock.Lock()
	defer g.lock.Unlock()
	g.marks[id] = mark
}

// CheckNotTaken refuses an object that another resource has marked since Saw. Adoption does not allow
// that, since no plan has shown it. obj may be nil.
func (g *OwnerGuard) CheckNotTaken(id object.ID, obj *unstructured.Unstructured) error {
	g.lock.Lock()
	seen, wasSeen := g.marks[id]
	g.lock.Unlock()
	if !wasSeen || obj == nil || owner.IsFree(obj) {
		return nil
	}
	return g.checkMark(obj, seen)
}

// checkMark refuses obj if it has the mark of another resource than the one that it had.
func (g *OwnerGuard) checkMark(obj *unstructured.Unstructured, had string) error {
	mark := owner.Of(obj)
	if mark == "" || mark == had || slices.Contains(g.Adoption.Names, mark) {
		return nil
	}
	return hint.With(fmt.Errorf("%w, and %s", ErrTaken, owner.Describe(obj)), "Plan again.")
}

// Write writes over obj, which is nil if the object does not exist.
// version, unless it is empty, is the resourceVersion to insist on.
type Write func(obj *unstructured.Unstructured, version string) error

// guardedAttempts insist on a version. One more follows that does not, or an object that changes all
// the time could never be written.
const guardedAttempts = 3

// OverLatest writes over obj, which may be nil, and after a conflict over what the cluster has by then.
func OverLatest(ctx context.Context, at live.Endpoint, obj *unstructured.Unstructured, write Write) error {
	return at.Client.RetryOnConflict(ctx, at.Resource, obj, guardedAttempts+1,
		func(latest *unstructured.Unstructured, isLast bool) error {
			if isLast {
				return write(latest, "")
			}
			return write(latest, latest.GetResourceVersion())
		})
}

// UnlessTaken is OverLatest for a write that is meant for this very object and its present owner.
// It has nothing to do if the object has gone.
func (g *OwnerGuard) UnlessTaken(
	ctx context.Context, at live.Endpoint, obj *unstructured.Unstructured, write Write,
) error {
	return OverLatest(ctx, at, obj, func(latest *unstructured.Unstructured, version string) error {
		if latest == nil || latest.GetUID() != obj.GetUID() {
			return nil
		}
		if err := g.checkMark(latest, owner.Of(obj)); err != nil {
			return err
		}
		return write(latest, version)
	})
}

// Mark gives obj the resource's present id and, unless it is empty, a disclaimer. It changes nothing else.
func (g *OwnerGuard) Mark(
	ctx context.Context, at live.Endpoint, obj *unstructured.Unstructured, disclaimer string,
) error {
	if owner.Of(obj) == g.id && owner.Disclaimer(obj) == disclaimer {
		return nil
	}
	patch := cluster.MetadataPatch{
		UID:         obj.GetUID(),
		Labels:      map[string]string{owner.Key: owner.Hash(g.id)},
		Annotations: map[string]*string{owner.Key: &g.id},
	}
	if disclaimer != "" {
		patch.Annotations[owner.DisclaimerKey] = &disclaimer
	}
	return g.UnlessTaken(ctx, at, obj, func(_ *unstructured.Unstructured, version string) error {
		patch.ResourceVersion = version
		_, err := at.Client.PatchMetadata(ctx, at.Resource, obj, patch)
		return err
	})
}
