package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ErrNotServed means that the cluster has no such kind in that version.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// Resource is a kind as the cluster serves it.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	// stored tells objects from views of them, such as metrics.
	stored bool
}

// APIVersion returns the apiVersion of the resource's objects.
func (r Resource) APIVersion() string { return r.GroupVersion().String() }

// Capabilities are what a chart can ask about a cluster.
type Capabilities struct {
	KubeVersion string   `json:"kubeVersion"`
	APIVersions []string `json:"apiVersions"`
	// Minor is the minor version as the server states it, such as "34+".
	Minor string `json:"minor,omitempty"`
}

// apis is one answer of discovery.
type apis struct {
	asked time.Time
	// resources holds each kind's versions, the preferred one first.
	resources map[schema.GroupKind][]Resource
	// failed holds the groups whose aggregated server is down.
	failed map[schema.GroupVersion]error
}

// discover returns an answer that was asked for after since. The first answer of a
// run also fixes its capabilities.
func (c *Client) discover(ctx context.Context, since time.Time) (*apis, error) {
	c.cache.apiLock.Lock()
	defer c.cache.apiLock.Unlock()
	if c.cache.apis != nil && !c.cache.apis.asked.Before(since) {
		return c.cache.apis, nil
	}
	found := &apis{asked: time.Now(), resources: map[schema.GroupKind][]Resource{}}
	kubeVersion := sync.OnceValues(func() (*version.Info, error) { return c.version(ctx) })
	if c.cache.capabilities == nil {
		go func() { _, _ = kubeVersion() }()
	}
	var lists []*metav1.APIResourceList
	err := c.Read(ctx, func() (err error) {
		_, lists, err = c.api.discovery.ServerGroupsAndResourcesWithContext(ctx)
		if partial, isPartial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); isPartial {
			found.failed = partial.Groups
			// A group whose request was cancelled is not down.
			return ctx.Err()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's APIs: %w", err)
	}
	var names []string
	for _, list := range lists {
		groupVersion, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, fmt.Errorf("reading the cluster's APIs: %w", err)
		}
		names = append(names, list.GroupVersion)
		for _, served := range list.APIResources {
			names = append(names, list.GroupVersion+"/"+served.Kind)
			if strings.Contains(served.Name, "/") {
				continue
			}
			kind := schema.GroupKind{Group: groupVersion.Group, Kind: served.Kind}
			found.resources[kind] = append(found.resources[kind], Resource{
				GroupVersionResource: groupVersion.WithResource(served.Name),
				Kind:                 served.Kind,
				Namespaced:           served.Namespaced,
				stored:               slices.Contains(served.Verbs, "list") && slices.Contains(served.Verbs, "delete"),
			})
		}
	}
	if c.cache.capabilities == nil {
		info, err := kubeVersion()
		if err != nil {
			return nil, fmt.Errorf("reading the cluster's version: %w", err)
		}
		// An API that is down for a moment is still there, and must not change a render.
		for groupVersion := range found.failed {
			names = append(names, groupVersion.String())
		}
		slices.Sort(names)
		c.cache.capabilities = &Capabilities{
			KubeVersion: info.GitVersion, APIVersions: slices.Compact(names), Minor: info.Minor,
		}
	}
	c.cache.apis = found
	return found, nil
}

func (c *Client) version(ctx context.Context) (info *version.Info, err error) {
	err = c.Read(ctx, func() (err error) {
		info, err = c.api.discovery.ServerVersionWithContext(ctx)
		return err
	})
	return info, err
}

// Capabilities returns the cluster's version and APIs as they were when this run
// first asked, so that a CRD which the run installs changes none of its renders.
func (c *Client) Capabilities(ctx context.Context) (Capabilities, error) {
	if _, err := c.discover(ctx, time.Time{}); err != nil {
		return Capabilities{}, err
	}
	return *c.cache.capabilities, nil
}

// Rediscover reads the cluster's APIs again, unless that was done after since.
func (c *Client) Rediscover(ctx context.Context, since time.Time) error {
	_, err := c.discover(ctx, since)
	return err
}

// Versions returns the versions in which a kind is served, the preferred one first.
// A group that does not answer is an error, since its objects may well exist.
func (c *Client) Versions(ctx context.Context, kind schema.GroupKind) ([]Resource, error) {
	found, err := c.discover(ctx, time.Time{})
	if err != nil {
		return nil, err
	}
	for groupVersion, cause := range found.failed {
		if groupVersion.Group == kind.Group && len(found.resources[kind]) == 0 {
			return nil, hint.With(fmt.Errorf("the API %s does not answer: %w", groupVersion, cause),
				"Check the server behind that APIService.")
		}
	}
	return found.resources[kind], nil
}

// Resource returns how a kind is served in one version, or ErrNotServed.
func (c *Client) Resource(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	versions, err := c.Versions(ctx, kind.GroupKind())
	if err != nil {
		return Resource{}, err
	}
	for _, resource := range versions {
		if resource.Version == kind.Version {
			return resource, nil
		}
	}
	return Resource{}, fmt.Errorf("%s %s: %w", kind.GroupVersion(), kind.Kind, ErrNotServed)
}

// FreshResource is Resource, and reads the cluster's APIs again before it answers
// ErrNotServed, unless that was done after since.
func (c *Client) FreshResource(ctx context.Context, kind schema.GroupVersionKind, since time.Time) (Resource, error) {
	resource, err := c.Resource(ctx, kind)
	if !errors.Is(err, ErrNotServed) {
		return resource, err
	}
	if err := c.Rediscover(ctx, since); err != nil {
		return Resource{}, err
	}
	return c.Resource(ctx, kind)
}

// NamespacedResources returns every kind that a namespace can hold, as of now.
func (c *Client) NamespacedResources(ctx context.Context) ([]Resource, error) {
	found, err := c.discover(ctx, time.Now())
	if err != nil {
		return nil, err
	}
	for groupVersion, cause := range found.failed {
		return nil, fmt.Errorf("the API %s does not answer: %w", groupVersion, cause)
	}
	var resources []Resource
	for _, versions := range found.resources {
		if versions[0].Namespaced && versions[0].stored {
			resources = append(resources, versions[0])
		}
	}
	return resources, nil
}
