package wait

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Applied is an object of the record that the provider or a controller has applied.
type Applied struct {
	Item     record.Item
	Manifest *unstructured.Unstructured
	// Before is the live object as it was before it was applied, or nil.
	Before *unstructured.Unstructured
}

// AwaitApplied waits until objects are ready.
// It keeps the session's snapshot and inventory up to date with what it sees.
func (w *Waiter) AwaitApplied(ctx context.Context, objects []Applied) error {
	var targets []*Target
	for _, applied := range objects {
		id := applied.Item.ID
		obj := w.session.Live.Get(id)
		if obj == nil && w.session.Inventory.Entry(id).Unproven {
			// Another application that shares the Job has seen it go.
			return hint.With(fmt.Errorf("%s has failed: %s", id, Absence(applied.Manifest).Reason), "Apply again.")
		}
		if obj == nil {
			w.session.Progress.Done(id.String())
			continue
		}
		listing, err := listingOf(ctx, w.session, applied.Item)
		if err != nil {
			return err
		}
		targets = append(targets, &Target{
			Name: id.String(), Failed: id.String() + " has failed", Listing: listing, Object: obj,
			Judge: func(obj *unstructured.Unstructured) health.Result { return judge(w.session, applied, obj) },
		})
	}
	return w.Await(ctx, targets...)
}

func judge(s *session.Session, applied Applied, obj *unstructured.Unstructured) health.Result {
	id := applied.Item.ID
	s.Live.Set(id, obj)
	result := Absence(applied.Manifest)
	if obj != nil {
		result = s.HealthOf(id.Cluster, obj)
	}
	switch {
	case result.Status.IsSettled():
		s.Inventory.Update(id, func(entry *record.Entry) { entry.Unproven = false })
		s.Progress.Done(id.String())
	case health.RemovesItself(applied.Manifest):
		// The Job may have been written by an apply, or for an application, that did not await it.
		s.Inventory.Update(id, func(entry *record.Entry) { entry.Unproven = true })
	case obj != nil && health.IsOldFailure(applied.Before, obj):
		result.Status = health.Progressing
	}
	return result
}

// Absence judges an object that has gone before it was seen ready. A TTL removes a failed Job too.
func Absence(manifest *unstructured.Unstructured) health.Result {
	reason := "it was deleted while it was awaited"
	if health.RemovesItself(manifest) {
		reason = "it was removed before its outcome was seen; a longer ttlSecondsAfterFinished leaves time for that"
	}
	return health.Result{Status: health.Degraded, Reason: reason}
}

// listingOf returns where to watch an object. Continuing the list from before the writes shows a Job's
// outcome even if its TTL has removed it since.
func listingOf(ctx context.Context, s *session.Session, item record.Item) (live.Listing, error) {
	listed, isListed := s.Live.ListingOf(item.ID)
	if item.IsDelegated() {
		// A controller's workload has no label of ours to be found by.
		query := cluster.ByName(listed.Query.Resource, item.Namespace, item.Name)
		byName := live.Listing{Client: listed.Client, Query: query}
		if obj := s.Live.Get(item.ID); obj != nil && health.RemovesItself(obj) {
			byName.Version = obj.GetResourceVersion()
		}
		return byName, nil
	}
	if isListed && listed.Query.Resource.APIVersion() == item.APIVersion {
		return listed, nil
	}
	client, err := s.Reader.Clusters.Client(ctx, item.Cluster)
	if err != nil {
		return live.Listing{}, err
	}
	resource, err := client.Resource(ctx, item.GroupVersionKind())
	query := cluster.Query{Resource: resource, Namespace: item.Namespace, Labels: live.OwnedBy(s.Record().ID)}
	return live.Listing{Client: client, Query: query}, err
}
