package direct

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// Terraform refreshes resources one by one, and does not say which will follow. Once a run has
// refreshed a fair share of a control namespace's records, it reads them all with one list, and
// their objects with one list for each kind. So a small state beside large ones never pulls theirs.
const (
	firstSharer = 3
	// recordsPerRefresh is how many records each refresh so far pays for.
	recordsPerRefresh = 20
	// ownersPerList keeps a URL under the 8 KiB that proxies allow.
	ownersPerList = 200
)

// overview is what the refreshes of one control namespace share. It may lack anything, and
// a refresh then asks for itself: so an error, or that something is gone, never comes from here.
type overview struct {
	lock               sync.Mutex
	refreshes, nextTry int
	shelf              *store.Shelf
	// selectors holds, by the hash of an id, a label selector for its objects and those of others.
	selectors map[string]string

	// lists holds a func() *sharedList for each listing.
	lists sync.Map
}

// overviewFor counts a refresh, and returns nil if that is to read for itself.
func (e *Engine) overviewFor(ctx context.Context, records store.Store, id string) *overview {
	if e.hasWritten.Load() {
		return nil
	}
	namespace, _ := record.SplitID(id)
	stored, _ := e.overviews.LoadOrStore(namespace, &overview{nextTry: firstSharer})
	v := stored.(*overview)
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.refreshes++; v.shelf == nil && v.refreshes == v.nextTry {
		v.nextTry *= 2
		if v.shelf = records.Shelve(ctx, namespace, v.refreshes*recordsPerRefresh); v.shelf != nil {
			v.selectors = map[string]string{}
			for hashes := range slices.Chunk(slices.Sorted(maps.Keys(v.shelf.Heads)), ownersPerList) {
				selector := owner.Key + " in (" + strings.Join(hashes, ",") + ")"
				for _, hash := range hashes {
					v.selectors[hash] = selector
				}
			}
		}
	}
	if v.selectors[owner.Hash(id)] == "" {
		return nil
	}
	return v
}

// sharedList is the objects of one kind of many resources. Nothing changes them.
type sharedList struct {
	objects map[object.ID]*unstructured.Unstructured
	version string
}

// list returns a list that covers a resource's own query, or nil. Without the right to list across namespaces, it tries the query's.
func (v *overview) list(ctx context.Context, id, clusterName string, client *cluster.Client, own cluster.Query) *sharedList {
	if v == nil {
		return nil
	}
	for _, namespace := range slices.Compact([]string{"", own.Namespace}) {
		query := cluster.Query{Resource: own.Resource, Namespace: namespace, Labels: v.selectors[owner.Hash(id)]}
		read, _ := v.lists.LoadOrStore(listing{client: client, query: query}, sync.OnceValue(func() *sharedList {
			objects, version, err := client.List(ctx, query)
			if err != nil {
				return nil
			}
			return &sharedList{byID(clusterName, objects), version}
		}))
		if list := read.(func() *sharedList)(); list != nil {
			return list
		}
	}
	return nil
}

func byID(clusterName string, objects []unstructured.Unstructured) map[object.ID]*unstructured.Unstructured {
	indexed := make(map[object.ID]*unstructured.Unstructured, len(objects))
	for i := range objects {
		indexed[object.IDOf(clusterName, &objects[i])] = &objects[i]
	}
	return indexed
}
