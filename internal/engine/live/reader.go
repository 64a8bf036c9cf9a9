package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Reader takes snapshots.
type Reader struct {
	Clusters cluster.Access
	// Shared, unless it is nil, has lists that cover several resources.
	Shared *SharedReads

	// isNew reports that the resource has written nothing yet.
	isNew bool
}

// OwnedBy returns the label selector for the objects of the resource with this id.
func OwnedBy(id string) string { return owner.Key + "=" + owner.Hash(id) }

// List reads the items of the resource with this id, with one list for each kind. What a list lacks is asked
// for by name, since it may have lost its owner mark or never have had one.
func (r Reader) List(ctx context.Context, id string, items []record.Item) (*Snapshot, error) {
	snapshot := newSnapshot()
	if err := r.listInto(ctx, snapshot, id, items); err != nil {
		return nil, err
	}
	return snapshot, nil
}

// ListNew is List for a resource that has written nothing yet. Its Namespaces are often missing, so it asks for
// those first, and leaves out the lists that can find nothing.
func (r Reader) ListNew(ctx context.Context, id string, items []record.Item) (*Snapshot, error) {
	r.isNew = true
	isNamespace := func(item record.Item) bool { return item.GroupKind() == object.Namespace }
	namespaces := slices.DeleteFunc(slices.Clone(items), func(item record.Item) bool { return !isNamespace(item) })
	others := slices.DeleteFunc(slices.Clone(items), isNamespace)
	snapshot := newSnapshot()
	for _, tier := range [][]record.Item{namespaces, others} {
		if err := r.listInto(ctx, snapshot, id, tier); err != nil {
			return nil, err
		}
	}
	return snapshot, nil
}

// withoutStatus holds common kinds that are ready once they are written, so that no watch has to continue their list.
var withoutStatus = []string{"ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding"}

// isListWasted reports whether a new resource's list of one kind would find nothing, and start no watch.
func isListWasted(snapshot *Snapshot, items []record.Item) bool {
	kind := items[0].GroupKind()
	mayExist := slices.ContainsFunc(items, func(item record.Item) bool { return !snapshot.LacksNamespace(item.ID) })
	isNeverAwaited := object.IsBuiltIn(kind.Group) && slices.Contains(withoutStatus, kind.Kind)
	return kind == object.Namespace || isNeverAwaited && !mayExist
}

func (r Reader) listInto(ctx context.Context, snapshot *Snapshot, id string, items []record.Item) error {
	type kind struct{ cluster, apiVersion, name string }
	kinds := groupBy(items, func(item record.Item) kind { return kind{item.Cluster, item.APIVersion, item.Kind} })
	err := parallel.Each(kinds, func(items []record.Item) error { return r.listKind(ctx, snapshot, id, items) })
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(slices.Clone(items), func(item record.Item) bool {
		_, isServed := snapshot.ListingOf(item.ID)
		return !isServed || snapshot.Get(item.ID) != nil
	})
	for _, tier := range namespacesFirst(unlisted) {
		err := parallel.Each(tier, func(item record.Item) error { return getUnlisted(ctx, snapshot, item) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Reread replaces what a snapshot has of some items of the resource with this id.
func (r Reader) Reread(ctx context.Context, snapshot *Snapshot, id string, items []record.Item) error {
	later, err := r.List(ctx, id, items)
	if err != nil {
		return err
	}
	snapshot.update(items, later)
	return nil
}

// listKind reads items that have the same cluster, version and kind.
func (r Reader) listKind(ctx context.Context, snapshot *Snapshot, id string, items []record.Item) error {
	endpoint, isServed, err := r.EndpointOf(ctx, items[0])
	if errors.Is(err, cluster.ErrUnknownCluster) {
		snapshot.markUnknown(items[0].Cluster)
		return nil
	}
	if !isServed {
		return err
	}
	listing := Listing{Client: endpoint.Client, Query: cluster.Query{Resource: endpoint.Resource, Labels: OwnedBy(id)}}
	namespaces := groupBy(items, func(item record.Item) string { return item.Namespace })
	if len(namespaces) == 1 {
		listing.Query.Namespace = items[0].Namespace
	}
	if r.isNew && isListWasted(snapshot, items) {
		snapshot.take(items, listing, nil)
		return nil
	}
	if shared := r.Shared.list(ctx, id, listing); shared != nil {
		listing.Version = shared.version
		snapshot.take(items, listing, shared.objects)
		return nil
	}
	err = list(ctx, snapshot, listing, items)
	if !apierrors.IsForbidden(err) || len(namespaces) == 1 {
		return err
	}
	// The credentials may not list across namespaces.
	return parallel.Each(namespaces, func(items []record.Item) error {
		narrowed := listing
		narrowed.Query.Namespace = items[0].Namespace
		return list(ctx, snapshot, narrowed, items)
	})
}

func list(ctx context.Context, snapshot *Snapshot, listing Listing, items []record.Item) error {
	objects, version, err := listing.Client.ListUnlessStuck(ctx, listing.Query)
	if errors.Is(err, cluster.ErrStuck) {
		return findEach(ctx, snapshot, listing, items)
	}
	// A right within a namespace can cover reading that Namespace by name, and never listing it.
	isReadByName := apierrors.IsForbidden(err) && items[0].GroupKind() == object.Namespace
	if err != nil && !isReadByName {
		return err
	}
	listing.Version = version
	snapshot.take(items, listing, byID(listing.Client.Name, objects))
	return nil
}

func getUnlisted(ctx context.Context, snapshot *Snapshot, item record.Item) error {
	if snapshot.LacksNamespace(item.ID) {
		return nil
	}
	endpoint := snapshot.EndpointOf(item.ID)
	obj, err := endpoint.Client.Get(ctx, endpoint.Resource, item.Namespace, item.Name)
	if apierrors.IsForbidden(err) && item.Role == record.Implicit {
		snapshot.markForbidden(item.ID)
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", item.ID, err)
	}
	snapshot.Set(item.ID, obj)
	return nil
}

// Get reads a few items by name. What it has found holds even with an error.
// An item without paths is read only for the sake of the others, and may be forbidden.
func (r Reader) Get(ctx context.Context, items []record.Item) (*Snapshot, error) {
	snapshot := newSnapshot()
	var errs []error
	for _, tier := range namespacesFirst(items) {
		err := parallel.Each(tier, func(item record.Item) error { return r.get(ctx, snapshot, item) })
		errs = append(errs, err)
	}
	return snapshot, cmp.Or(errs...)
}

func (r Reader) get(ctx context.Context, snapshot *Snapshot, item record.Item) error {
	endpoint, isServed, err := r.EndpointOf(ctx, item)
	if !isServed {
		return err
	}
	var obj *unstructured.Unstructured
	if !snapshot.LacksNamespace(item.ID) {
		endpoint, obj, err = Find(ctx, endpoint, item)
	}
	if item.Paths == nil && apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return err
	}
	query := cluster.Query{Resource: endpoint.Resource, Namespace: item.Namespace}
	found := map[object.ID]*unstructured.Unstructured{item.ID: obj}
	snapshot.take([]record.Item{item}, Listing{Client: endpoint.Client, Query: query}, found)
	return nil
}

// EndpointOf returns where an item is served: in its own version or, if the cluster has dropped that, in another.
func (r Reader) EndpointOf(ctx context.Context, item record.Item) (endpoint Endpoint, isServed bool, err error) {
	client, err := r.Clusters.Client(ctx, item.Cluster)
	if err != nil {
		return Endpoint{}, false, err
	}
	versions, err := client.Versions(ctx, item.GroupKind())
	if err != nil || len(versions) == 0 {
		return Endpoint{}, false, err
	}
	own := slices.IndexFunc(versions, func(version cluster.Resource) bool {
		return version.APIVersion() == item.APIVersion
	})
	return Endpoint{Client: client, Resource: versions[max(own, 0)]}, true, nil
}

// namespacesFirst returns the cluster-scoped items, and then the others. A Namespace that is missing holds nothing.
func namespacesFirst(items []record.Item) [][]record.Item {
	return order.Group(items, func(item record.Item) int { return min(len(item.Namespace), 1) })
}

func groupBy[K comparable](items []record.Item, keyOf func(record.Item) K) [][]record.Item {
	groups := map[K][]record.Item{}
	for _, item := range items {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return slices.Collect(maps.Values(groups))
}

func byID(clusterName string, objects []unstructured.Unstructured) map[object.ID]*unstructured.Unstructured {
	indexed := make(map[object.ID]*unstructured.Unstructured, len(objects))
	for i := range objects {
		indexed[object.IDOf(clusterName, &objects[i])] = &objects[i]
	}
	return indexed
}
