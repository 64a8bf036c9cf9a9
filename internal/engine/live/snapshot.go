// Package live reads the objects of a resource from their clusters, and compares them with its record.
package live

import (
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Endpoint is where a cluster serves the objects of one kind.
type Endpoint struct {
	Client   *cluster.Client
	Resource cluster.Resource
}

// Listing is one list request, and the version from which a watch continues it.
type Listing struct {
	Client  *cluster.Client
	Query   cluster.Query
	Version string
}

// Endpoint returns where the listed objects are served.
func (l Listing) Endpoint() Endpoint { return Endpoint{Client: l.Client, Resource: l.Query.Resource} }

// ListingKey identifies a Listing, whichever client of its cluster that has.
type ListingKey struct {
	cluster string
	query   cluster.Query
	version string
}

// Key returns the listing as the key of a map.
func (l Listing) Key() ListingKey { return ListingKey{l.Client.Name, l.Query, l.Version} }

// Snapshot holds live objects as they were last read or written. It is safe for concurrent use.
type Snapshot struct {
	lock sync.Mutex
	// objects has no entry for an object that does not exist.
	objects map[object.ID]*unstructured.Unstructured
	// listings say where each object was looked for. An object whose kind is not served has none.
	listings map[object.ID]Listing
	// unknownClusters are those that the provider no longer knows, or cannot reach.
	unknownClusters map[string]bool
	// forbidden are the implicit namespaces that the credentials may not read.
	forbidden map[object.ID]bool
	// unconverted are the kinds with objects that were read in another version, since their webhook is down.
	unconverted map[string]bool
}

func newSnapshot() *Snapshot {
	return &Snapshot{
		objects:         map[object.ID]*unstructured.Unstructured{},
		listings:        map[object.ID]Listing{},
		unknownClusters: map[string]bool{},
		forbidden:       map[object.ID]bool{},
		unconverted:     map[string]bool{},
	}
}

// Get returns an object, or nil if it was not found.
func (s *Snapshot) Get(id object.ID) *unstructured.Unstructured {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.objects[id]
}

// Set notes a later state of an object. obj is nil if it has gone.
func (s *Snapshot) Set(id object.ID, obj *unstructured.Unstructured) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if obj == nil {
		delete(s.objects, id)
	} else {
		s.objects[id] = obj
	}
}

// ListingOf returns where an object was looked for. found is false if the cluster does not serve its kind.
func (s *Snapshot) ListingOf(id object.ID) (listing Listing, found bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	listing, found = s.listings[id]
	return listing, found
}

// EndpointOf returns where an object that was found is served.
func (s *Snapshot) EndpointOf(id object.ID) Endpoint {
	listing, _ := s.ListingOf(id)
	return listing.Endpoint()
}

// Patchable returns an object together with where it is served, or nil if it was not found.
func (s *Snapshot) Patchable(id object.ID) *control.Object {
	obj, at := s.Get(id), s.EndpointOf(id)
	if obj == nil {
		return nil
	}
	return &control.Object{Unstructured: obj, Client: at.Client, Resource: at.Resource}
}

// IsUnknownCluster reports that the provider has no way into a cluster, so that none of its objects was read.
func (s *Snapshot) IsUnknownCluster(name string) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.unknownClusters[name]
}

// IsForbidden reports an implicit namespace that the credentials may not read. It is taken to exist, and left alone.
func (s *Snapshot) IsForbidden(id object.ID) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.forbidden[id]
}

// IsUnreadable reports that the snapshot cannot tell whether an object exists.
func (s *Snapshot) IsUnreadable(id object.ID) bool {
	return s.IsUnknownCluster(id.Cluster) || s.IsForbidden(id)
}

// LacksNamespace reports whether an object's Namespace was looked for, and is missing.
func (s *Snapshot) LacksNamespace(id object.ID) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	if own, found := s.listings[id]; found && !own.Query.Resource.Namespaced {
		// The object was given a namespace before its kind was known to have none.
		return false
	}
	namespace := object.NamespaceID(id.Cluster, id.Namespace)
	_, wasLookedFor := s.listings[namespace]
	return wasLookedFor && s.objects[namespace] == nil && !s.forbidden[namespace]
}

// CopyMarkers gives the entries that have no source the markers of their live objects.
func (s *Snapshot) CopyMarkers(rec *record.Record) {
	for _, entry := range rec.Entries {
		if obj := s.Get(entry.ID); obj != nil && entry.Role != record.Rendered {
			entry.Markers = object.MarkersOf(obj)
		}
	}
}

// update takes over what a later snapshot, which nothing else uses, has found of items.
func (s *Snapshot) update(items []record.Item, later *Snapshot) {
	for _, item := range items {
		s.Set(item.ID, later.objects[item.ID])
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	maps.Copy(s.listings, later.listings)
}

// take notes what one listing has of items.
func (s *Snapshot) take(items []record.Item, listing Listing, listed map[object.ID]*unstructured.Unstructured) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, item := range items {
		s.listings[item.ID] = listing
		if obj := listed[item.ID]; obj != nil {
			s.objects[item.ID] = obj
		}
	}
}

func (s *Snapshot) markUnknown(cluster string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.unknownClusters[cluster] = true
}

func (s *Snapshot) markForbidden(id object.ID) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.forbidden[id] = true
}
