package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// reconsider checks a deletion against the live object's own markers and, for a
// Namespace or a CRD, against everything that would go with it.
func (r *remover) reconsider(ctx context.Context, client *cluster.Client, decision prune.Decision, live *unstructured.Unstructured) prune.Decision {
	item := decision.Item
	item.Markers = object.MarkersOf(live)
	if again := r.situation.DecideOne(item); again.Action != prune.Delete {
		return again
	}
	if prune.IsContainer(decision.ID) {
		if decision.Reason = r.whyItStays(ctx, client, decision.Item, live); decision.Reason != "" {
			decision.Action = prune.Orphan
		}
	}
	return decision
}

// whyItStays returns the reason not to delete a Namespace or a CRD, or "".
func (r *remover) whyItStays(ctx context.Context, client *cluster.Client, container record.Item, live *unstructured.Unstructured) string {
	isUndo := r.situation.Undo != nil
	if tenant := r.otherTenant(r.record.ID, container.ID); tenant != "" && isUndo {
		return tenant + " uses it"
	}
	contents, err := contentsOf(ctx, client, live)
	if err != nil {
		return fmt.Sprintf("what it holds cannot be checked (%v)", err)
	}
	// A rollback deletes without the policy's consent, and so only what is all its own.
	unasked := isUndo && prune.IsGuarded(container, r.record.Applications.Nearest(container.Paths[0]).Policy)
	for _, held := range contents {
		switch id := object.IDOf(container.Cluster, held); {
		case r.record.Names().IsForeign(held):
			return fmt.Sprintf("it holds %s, which is another application's", id)
		case owner.Disclaimer(held) == owner.Orphaned:
			return fmt.Sprintf("it holds %s, which was released", id)
		case prune.IsKept(object.MarkersOf(held)):
			return fmt.Sprintf("it holds %s, which is marked to be kept", id)
		case unasked && owner.IsSomeonesWork(held):
			return fmt.Sprintf("it holds %s, which someone else has made", id)
		}
	}
	return ""
}

// contentsOf lists what deleting a Namespace or a CRD would delete.
func contentsOf(ctx context.Context, client *cluster.Client, container *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	var resources []cluster.Resource
	var namespace string
	var err error
	if object.KindOf(container) == object.Namespace {
		namespace = container.GetName()
		resources, err = client.NamespacedResources(ctx)
	} else {
		resources, err = definedBy(container)
	}
	if err != nil {
		return nil, err
	}
	var lock sync.Mutex
	var contents []*unstructured.Unstructured
	err = forEach(resources, func(resource cluster.Resource) error {
		items, err := client.ListMetadata(ctx, cluster.Query{Resource: resource, Namespace: namespace})
		lock.Lock()
		defer lock.Unlock()
		// What is on its way out holds nothing back.
		contents = append(contents, slices.DeleteFunc(items, func(item *unstructured.Unstructured) bool { return item.GetDeletionTimestamp() != nil })...)
		return err
	})
	return contents, err
}

// definedBy returns where a CRD's instances are. Discovery, which may be older than the CRD, would pass for there being none.
func definedBy(crd *unstructured.Unstructured) ([]cluster.Resource, error) {
	fields := object.Map(crd.Object, "spec")
	for _, version := range object.Maps(fields["versions"]) {
		if version["served"] == true {
			return []cluster.Resource{{Kind: object.String(fields, "names", "kind"), GroupVersionResource: schema.GroupVersionResource{
				Group: object.String(fields, "group"), Version: object.String(version, "name"), Resource: object.String(fields, "names", "plural"),
			}}}, nil
		}
	}
	return nil, errors.New("it serves no version")
}
