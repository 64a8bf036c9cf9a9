package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// Gone waits until an object that is being deleted no longer exists. shown names the object in the progress.
func Gone(
	ctx context.Context, tracker *progress.Tracker, shown object.ID, at live.Endpoint, obj *unstructured.Unstructured,
) error {
	reason := "it is being deleted"
	if finalizers := obj.GetFinalizers(); len(finalizers) > 0 {
		reason += ", and has the finalizer " + strings.Join(finalizers, ", ")
	}
	tracker.Await(shown.String(), reason)
	defer tracker.Await(shown.String(), "")
	return at.Client.AwaitGone(ctx, at.Resource, obj)
}

// Terminating waits for those of the items that are being deleted, since they can only be made again once they
// are gone. If it has waited, the snapshot is out of date.
func Terminating(
	ctx context.Context, tracker *progress.Tracker, snapshot *live.Snapshot, items []record.Item,
) (waited bool, err error) {
	terminating := slices.DeleteFunc(slices.Clone(items), func(item record.Item) bool {
		obj := snapshot.Get(item.ID)
		// A hook deletes what it has left, and waits for that, when its turn comes.
		return obj == nil || obj.GetDeletionTimestamp() == nil || item.Role == record.Hooked
	})
	return len(terminating) > 0, parallel.Each(terminating, func(item record.Item) error {
		if err := Gone(ctx, tracker, item.ID, snapshot.EndpointOf(item.ID), snapshot.Get(item.ID)); err != nil {
			err = fmt.Errorf("%s is being deleted and has not gone: %w", item.ID, err)
			return hint.With(err, "Find what keeps it from going, and apply again.")
		}
		return nil
	})
}
