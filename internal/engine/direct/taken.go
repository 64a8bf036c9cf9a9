package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A Lease keeps apart only the runs of one resource. Another resource may adopt an object at any moment.

var errTaken = errors.New("it has changed hands during this run")

func takenError(live *unstructured.Unstructured) error {
	return hint.With(fmt.Errorf("%w, and %s", errTaken, owner.Describe(live)), "Plan again.")
}

// sawOwner notes whose mark an object has, as it is first surveyed or has just been written. live may be nil.
func (o *operation) sawOwner(id object.ID, live *unstructured.Unstructured) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.owners[id] = ""; live != nil {
		o.owners[id] = owner.Of(live)
	}
}

// checkNotTaken refuses an object that another resource has marked since sawOwner, whatever adopt says: no plan has shown that.
func (o *operation) checkNotTaken(id object.ID, live *unstructured.Unstructured) error {
	o.lock.Lock()
	defer o.lock.Unlock()
	seen, hasLooked := o.owners[id]
	if !hasLooked || live == nil || owner.IsFree(live) || !o.isAnothers(live, seen) {
		return nil
	}
	return takenError(live)
}

// isAnothers reports whether live has the mark of another resource, and not that of former.
func (o *operation) isAnothers(live *unstructured.Unstructured, former string) bool {
	mark := owner.Of(live)
	return mark != "" && mark != former && !slices.Contains(o.record.Names(), mark)
}

func (o *operation) noteLeftAlone(id object.ID, why error) {
	o.notes.add(fmt.Sprintf("%s is left alone: %v.", id, why))
}

// guardedWrite writes over live. version, unless it is empty, is the resourceVersion to insist on.
type guardedWrite func(live *unstructured.Unstructured, version string) error

const guardedAttempts = 3

// overLatest writes over live and, after a conflict, over what the cluster has by then. Either may be nil.
// The last attempt insists on no version, or an object that changes all the time could never be written.
func overLatest(ctx context.Context, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured, write guardedWrite) error {
	for attempts := 0; live != nil && attempts < guardedAttempts; attempts++ {
		err := write(live, live.GetResourceVersion())
		if !apierrors.IsConflict(err) {
			return err
		}
		if live, err = client.Get(ctx, resource, live.GetNamespace(), live.GetName()); err != nil {
			return err
		}
	}
	return write(live, "")
}

// unlessTaken is overLatest for a write that is meant for this very object and its present owner. It has nothing to do for one that has gone.
func (o *operation) unlessTaken(ctx context.Context, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured, write guardedWrite) error {
	return overLatest(ctx, client, resource, live, func(now *unstructured.Unstructured, version string) error {
		switch {
		case now == nil || now.GetUID() != live.GetUID():
			return nil
		case o.isAnothers(now, owner.Of(live)):
			return takenError(now)
		}
		return write(now, version)
	})
}
