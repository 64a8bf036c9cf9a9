package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// survey is the live objects of a resource at one moment.
type survey struct {
	lock sync.Mutex
	// live has no entry for an object that does not exist.
	live map[object.ID]*unstructured.Unstructured
	// found says, for objects of kinds that are served, where they were looked for.
	found map[object.ID]listing
	// unknown holds the clusters that the provider no longer knows.
	unknown map[string]bool
	// hidden holds the implicit namespaces that the credentials may not read. They are taken to exist, and left alone.
	hidden map[object.ID]bool
}

// listing is one list request, and the version from which a watch continues it.
type listing struct {
	client  *cluster.Client
	query   cluster.Query
	version string
}

// ownedBy selects the objects of a resource.
func ownedBy(id string) string { return owner.Key + "=" + owner.Hash(id) }

// survey reads items with one list for each kind. What a list lacks is asked for by
// name, since it may have lost its mark or never have had it.
func (e *Engine) survey(ctx context.Context, id string, items []record.Item) (*survey, error) {
	return e.surveyWith(ctx, nil, id, items)
}

// surveyWith takes its lists from an overview, if there is one.
func (e *Engine) surveyWith(ctx context.Context, shared *overview, id string, items []record.Item) (*survey, error) {
	type kind struct{ cluster, apiVersion, name string }
	byKind, isImplicit := map[kind][]record.Item{}, map[object.ID]bool{}
	for _, item := range items {
		key := kind{item.Cluster, item.APIVersion, item.Kind}
		byKind[key], isImplicit[item.ID] = append(byKind[key], item), item.Role == record.Implicit
	}
	s := newSurvey()
	err := forEach(slices.Collect(maps.Values(byKind)), func(items []record.Item) error {
		client, err := e.clusters.Client(ctx, items[0].Cluster)
		if errors.Is(err, cluster.ErrUnknownCluster) {
			s.lock.Lock()
			defer s.lock.Unlock()
			s.unknown[items[0].Cluster] = true
			return nil
		} else if err != nil {
			return err
		}
		resource, served, err := resourceOf(ctx, client, items[0])
		if err != nil || !served {
			return err
		}
		query := cluster.Query{Resource: resource, Labels: ownedBy(id)}
		if !slices.ContainsFunc(items, func(item record.Item) bool { return item.Namespace != items[0].Namespace }) {
			query.Namespace = items[0].Namespace
		}
		if list := shared.list(ctx, id, items[0].Cluster, client, query); list != nil {
			s.take(items, list.objects, listing{client: client, query: query, version: list.version})
			return nil
		}
		return s.list(ctx, client, query, items)
	})
	if err != nil {
		return nil, err
	}
	unlisted := slices.DeleteFunc(slices.Collect(maps.Keys(s.found)), func(id object.ID) bool { return s.live[id] != nil })
	getByName := func(id object.ID) error {
		if s.lacksNamespace(id) {
			return nil
		}
		where := s.found[id]
		live, err := where.client.Get(ctx, where.query.Resource, id.Namespace, id.Name)
		if apierrors.IsForbidden(err) && isImplicit[id] {
			s.lock.Lock()
			defer s.lock.Unlock()
			s.hidden[id] = true
			return nil
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", id, err)
		}
		s.set(id, live)
		return nil
	}
	// Namespaces come first: one that is missing holds nothing.
	for _, tier := range order.Group(unlisted, func(id object.ID) int { return min(len(id.Namespace), 1) }) {
		if err := forEach(tier, getByName); err != nil {
			return s, err
		}
	}
	return s, nil
}

// resourceOf returns the item's own version or, if the cluster has dropped that, another.
func resourceOf(ctx context.Context, client *cluster.Client, item record.Item) (resource cluster.Resource, served bool, err error) {
	versions, err := client.Versions(ctx, item.GroupKind())
	if err != nil || len(versions) == 0 {
		return cluster.Resource{}, false, err
	}
	own := slices.IndexFunc(versions, func(resource cluster.Resource) bool { return resource.APIVersion() == item.APIVersion })
	return versions[max(own, 0)], true, nil
}

// list reads items of one kind, across namespaces if they span several and that is allowed.
func (s *survey) list(ctx context.Context, client *cluster.Client, query cluster.Query, items []record.Item) error {
	byNamespace := map[string][]record.Item{}
	for _, item := range items {
		byNamespace[item.Namespace] = append(byNamespace[item.Namespace], item)
	}
	if len(byNamespace) == 1 {
		query.Namespace = items[0].Namespace
	}
	objects, version, err := client.List(ctx, query)
	if apierrors.IsForbidden(err) && len(byNamespace) > 1 {
		return forEach(slices.Collect(maps.Values(byNamespace)), func(items []record.Item) error { return s.list(ctx, client, query, items) })
	}
	// A right within a namespace can cover reading that Namespace by name, and never listing it.
	if err != nil && (!apierrors.IsForbidden(err) || items[0].GroupKind() != object.Namespace) {
		return err
	}
	s.take(items, byID(items[0].Cluster, objects), listing{client: client, query: query, version: version})
	return nil
}

// take notes what a list has of items.
func (s *survey) take(items []record.Item, listed map[object.ID]*unstructured.Unstructured, where listing) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, item := range items {
		s.found[item.ID] = where
		if live := listed[item.ID]; live != nil {
			s.live[item.ID] = live
		}
	}
}

func (s *survey) get(id object.ID) *unstructured.Unstructured {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.live[id]
}

func (s *survey) where(id object.ID) (listing, bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	where, found := s.found[id]
	return where, found
}

// update takes over what a later survey has found of items.
func (s *survey) update(items []record.Item, later *survey) {
	for _, item := range items {
		s.set(item.ID, later.live[item.ID])
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	maps.Copy(s.found, later.found)
}

func (s *survey) set(id object.ID, live *unstructured.Unstructured) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if live == nil {
		delete(s.live, id)
	} else {
		s.live[id] = live
	}
}

// readMarkers takes the markers of objects that have no source from the objects themselves.
func (s *survey) readMarkers(rec *record.Record) {
	for _, entry := range rec.Entries {
		if live := s.get(entry.ID); live != nil && entry.Role != record.Rendered {
			entry.Markers = object.MarkersOf(live)
		}
	}
}

// surveyByName reads a few items one by one, Namespaces first: one that is missing holds
// nothing. What it has found holds even with an error.
func (e *Engine) surveyByName(ctx context.Context, items []record.Item) (*survey, error) {
	s := newSurvey()
	var errs []error
	for _, tier := range order.Group(items, func(item record.Item) int { return min(len(item.Namespace), 1) }) {
		errs = append(errs, forEach(tier, func(item record.Item) error {
			client, err := e.clusters.Client(ctx, item.Cluster)
			if err != nil {
				return err
			}
			resource, served, err := resourceOf(ctx, client, item)
			if !served {
				return err
			}
			var live *unstructured.Unstructured
			if !s.lacksNamespace(item.ID) {
				live, err = client.Get(ctx, resource, item.Namespace, item.Name)
			}
			if item.Paths == nil && apierrors.IsForbidden(err) {
				// It is only where the objects are.
				return nil
			} else if err != nil {
				return err
			}
			s.set(item.ID, live)
			s.lock.Lock()
			defer s.lock.Unlock()
			s.found[item.ID] = listing{client: client, query: cluster.Query{Resource: resource, Namespace: item.Namespace}}
			return nil
		}))
	}
	return s, cmp.Or(errs...)
}

// lacksNamespace reports whether an object's Namespace was looked for, and is missing.
func (s *survey) lacksNamespace(id object.ID) bool {
	namespace := object.NamespaceID(id.Cluster, id.Namespace)
	s.lock.Lock()
	defer s.lock.Unlock()
	_, looked := s.found[namespace]
	// A kind that has since turned out to have no namespaces is in none.
	own, isKnown := s.found[id]
	return looked && s.live[namespace] == nil && !s.hidden[namespace] && (!isKnown || own.query.Resource.Namespaced)
}

func newSurvey() *survey {
	return &survey{live: map[object.ID]*unstructured.Unstructured{}, found: map[object.ID]listing{}, unknown: map[string]bool{}, hidden: map[object.ID]bool{}}
}
