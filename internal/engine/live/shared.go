package live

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
	// firstSharer is the refresh that first tries to read for all.
	firstSharer = 3
	// recordsPerRefresh is how many records each refresh so far pays for.
	recordsPerRefresh = 20
	// ownersPerList keeps a URL under the 8 KiB that proxies allow.
	ownersPerList = 200
)

// Sharing lets the refreshes of one run share their reads. Its zero value is ready for use.
type Sharing struct {
	lock        sync.Mutex
	byNamespace map[string]*SharedReads
	isOver      bool
}

// End stops the sharing, since the run is about to write and what was read will be out of date.
func (s *Sharing) End() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.isOver = true
}

// Join counts the refresh of the resource with this id. It returns nil if that refresh is to read for itself.
func (s *Sharing) Join(ctx context.Context, records store.Store, id string) *SharedReads {
	namespace, _ := record.SplitID(id)
	shared := s.readsOf(namespace)
	if shared == nil || !shared.join(ctx, records, namespace, id) {
		return nil
	}
	return shared
}

func (s *Sharing) readsOf(namespace string) *SharedReads {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.isOver {
		return nil
	}
	if s.byNamespace == nil {
		s.byNamespace = map[string]*SharedReads{}
	}
	if s.byNamespace[namespace] == nil {
		s.byNamespace[namespace] = &SharedReads{nextTry: firstSharer}
	}
	return s.byNamespace[namespace]
}

// SharedReads is what the refreshes of one control namespace share. It may lack anything, and a refresh
// then asks for itself: so an error, or the news that something is gone, never comes from here.
type SharedReads struct {
	lock               sync.Mutex
	refreshes, nextTry int
	batch              *store.Batch
	// selectors holds, by the hash of an id, a label selector for its objects and those of others.
	selectors map[string]string
	// lists holds a func() *sharedList for each ListingKey.
	lists sync.Map
}

// join reports whether the batch of records covers the resource with this id.
func (s *SharedReads) join(ctx context.Context, records store.Store, namespace, id string) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.refreshes++
	if s.batch == nil && s.refreshes == s.nextTry {
		s.nextTry *= 2
		s.batch = records.LoadBatch(ctx, namespace, s.refreshes*recordsPerRefresh)
		s.selectors = selectorsOf(s.batch)
	}
	return s.selectors[owner.Hash(id)] != ""
}

func selectorsOf(batch *store.Batch) map[string]string {
	if batch == nil {
		return nil
	}
	selectors := map[string]string{}
	for hashes := range slices.Chunk(slices.Sorted(maps.Keys(batch.Heads)), ownersPerList) {
		selector := owner.Key + " in (" + strings.Join(hashes, ",") + ")"
		for _, hash := range hashes {
			selectors[hash] = selector
		}
	}
	return selectors
}

// Load returns the record of a resource that has joined.
func (s *SharedReads) Load(ctx context.Context, id string) (*record.Record, error) {
	return s.batch.Load(ctx, id)
}

// sharedList is the objects of one kind of many resources. Nothing changes them.
type sharedList struct {
	objects map[object.ID]*unstructured.Unstructured
	version string
}

// list returns a list that covers a resource's own listing, or nil.
// Without the right to list across namespaces, it tries the listing's namespace.
func (s *SharedReads) list(ctx context.Context, id string, own Listing) *sharedList {
	if s == nil {
		return nil
	}
	for _, namespace := range slices.Compact([]string{"", own.Query.Namespace}) {
		query := cluster.Query{Resource: own.Query.Resource, Namespace: namespace, Labels: s.selectors[owner.Hash(id)]}
		key := Listing{Client: own.Client, Query: query}.Key()
		read, _ := s.lists.LoadOrStore(key, sync.OnceValue(func() *sharedList {
			objects, version, err := own.Client.ListUnlessStuck(ctx, query)
			if err != nil {
				return nil
			}
			return &sharedList{byID(own.Client.Name, objects), version}
		}))
		if list := read.(func() *sharedList)(); list != nil {
			return list
		}
	}
	return nil
}
