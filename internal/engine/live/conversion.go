package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// While the conversion webhook of a kind is down, the API server serves each object only in the version in which it is
// stored. The repair of that webhook may be the very next apply, so reads fall back to that version.

// Find reads one item from where EndpointOf says that it is served, or else in the version that needs no conversion.
// It returns where it has read, and a nil object if there is none.
func Find(ctx context.Context, own Endpoint, item record.Item) (Endpoint, *unstructured.Unstructured, error) {
	obj, fault := own.Client.Get(ctx, own.Resource, item.Namespace, item.Name)
	if fault == nil || !cluster.IsConversionFault(fault) {
		return own, obj, fault
	}
	versions, err := own.Client.Versions(ctx, item.GroupKind())
	if err != nil {
		return own, nil, err
	}
	for _, version := range versions {
		if version.Version == own.Resource.Version {
			continue
		}
		obj, err := own.Client.Get(ctx, version, item.Namespace, item.Name)
		if err == nil || !cluster.IsConversionFault(err) {
			return Endpoint{Client: own.Client, Resource: version}, obj, err
		}
	}
	return own, nil, hint.With(fault, "The object is stored in a version that its CRD does not serve, "+
		"so only the webhook can read it. Serve that version in the CRD, or repair the webhook by hand.")
}

// findEach reads by name the items of a kind that cannot be listed.
func findEach(ctx context.Context, snapshot *Snapshot, listing Listing, items []record.Item) error {
	return parallel.Each(items, func(item record.Item) error {
		at, obj, err := Find(ctx, listing.Endpoint(), item)
		if err != nil {
			return fmt.Errorf("reading %s: %w", item.ID, err)
		}
		if at.Resource.Version != listing.Query.Resource.Version {
			snapshot.markUnconverted(item.ID)
		}
		found := listing
		found.Query.Resource = at.Resource
		snapshot.take([]record.Item{item}, found, map[object.ID]*unstructured.Unstructured{item.ID: obj})
		return nil
	})
}

func (s *Snapshot) markUnconverted(id object.ID) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.unconverted[id.GroupKind().String()] = true
}

// conversionWarnings names the kinds whose objects were not read in their own version, and so are not compared.
func (s *Snapshot) conversionWarnings() []string {
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(s.unconverted) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The conversion webhook of %s does not answer. "+
		"Until it does, those objects are not checked for drift, and an apply that changes one waits for it.",
		strings.Join(slices.Sorted(maps.Keys(s.unconverted)), " and of "))}
}
