package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// scopes finds a kind in the cluster, or among the CRDs of the run's other resources.
type scopes struct {
	run *Run
	// promised are the resource's api_versions.
	promised []string
	// unreached are the clusters that only a controller connects to.
	unreached []string
}

func (s scopes) IsNamespaced(ctx context.Context, name string, kind schema.GroupVersionKind) (bool, error) {
	if slices.Contains(s.unreached, name) {
		return offlineScopes{}.IsNamespaced(ctx, name, kind)
	}
	client, err := s.run.Clusters.Client(ctx, name)
	if err != nil {
		return false, err
	}
	if definition, found := s.run.arriving.find(name, kind); found {
		return definition.Namespaced, nil
	}
	// Another provider may have installed it earlier in this apply.
	if resource, err := client.FreshResource(ctx, kind, time.Now()); !errors.Is(err, cluster.ErrNotServed) {
		return resource.Namespaced, err
	}
	groupVersion := kind.GroupVersion().String()
	promised := slices.Contains(s.promised, groupVersion) || slices.Contains(s.promised, groupVersion+"/"+kind.Kind)
	definition, found, unknown := s.run.arriving.await(ctx, name, kind)
	if found {
		return definition.Namespaced, nil
	} else if promised || unknown {
		return false, hint.With(fmt.Errorf("the kind %s of %s %w", kind.Kind, groupVersion, cluster.ErrPending),
			"Add whatever installs its CRD to depends_on.")
	}
	return false, unknownKind(ctx, client, kind)
}

func unknownKind(ctx context.Context, client *cluster.Client, kind schema.GroupVersionKind) error {
	unknown := fmt.Errorf("%w %s in %s", tree.ErrUnknownKind, kind.Kind, kind.GroupVersion())
	served, _ := client.Versions(ctx, kind.GroupKind())
	var versions []string
	for _, resource := range served {
		versions = append(versions, resource.APIVersion())
	}
	if len(versions) > 0 {
		return hint.With(unknown, "Change apiVersion to one that it serves: %s.", strings.Join(versions, ", "))
	}
	return hint.With(unknown, "Check the spelling of apiVersion and kind. If another resource installs its CRD in this apply, "+
		"add that one to depends_on and, unless it is of this provider, add %q to api_versions. If an earlier wave does, give the object the sync option SkipDryRunOnMissingResource=true.", kind.GroupVersion().String())
}

// Terraform plans resources that do not depend on each other side by side, so the
// one with the CRD may start a moment after the one with its instances.
const arrivalGrace = 2 * time.Second

// arrivals are the CRDs that the resources of a run are about to install.
type arrivals struct {
	lock        sync.Mutex
	definitions map[string][]object.Definition
	unknown     bool
	rendering   int
	// changed is closed and replaced whenever any of the above is.
	changed chan struct{}
}

func (a *arrivals) update(change func()) {
	a.lock.Lock()
	defer a.lock.Unlock()
	change()
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// busy counts a render as under way until its result is called.
func (a *arrivals) busy() (done func()) {
	a.update(func() { a.rendering++ })
	return func() { a.update(func() { a.rendering-- }) }
}

func (a *arrivals) expectUnknown() { a.update(func() { a.unknown = true }) }

func (a *arrivals) announce(definitions map[string][]object.Definition) {
	a.update(func() {
		if a.definitions == nil {
			a.definitions = map[string][]object.Definition{}
		}
		for name, added := range definitions {
			a.definitions[name] = append(a.definitions[name], added...)
		}
	})
}

func (a *arrivals) find(cluster string, kind schema.GroupVersionKind) (object.Definition, bool) {
	a.lock.Lock()
	defer a.lock.Unlock()
	for _, definition := range a.definitions[cluster] {
		if definition.Serves(kind) {
			return definition, true
		}
	}
	return object.Definition{}, false
}

// absent returns the APIs that are arriving and that the clusters do not have yet.
func (a *arrivals) absent(capabilities map[string]cluster.Capabilities) []string {
	a.lock.Lock()
	defer a.lock.Unlock()
	var names []string
	for name, has := range capabilities {
		for _, definition := range a.definitions[name] {
			names = append(names, slices.DeleteFunc(definition.APIVersions(), func(api string) bool { return slices.Contains(has.APIVersions, api) })...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// await looks for a kind until the run's other resources have gone quiet.
func (a *arrivals) await(ctx context.Context, cluster string, kind schema.GroupVersionKind) (definition object.Definition, found, unknown bool) {
	for {
		a.lock.Lock()
		if a.changed == nil {
			a.changed = make(chan struct{})
		}
		changed, idle, unknown := a.changed, a.rendering == 0, a.unknown
		a.lock.Unlock()
		if definition, found := a.find(cluster, kind); found {
			return definition, true, false
		}
		var quiet <-chan time.Time
		if idle {
			quiet = time.After(arrivalGrace)
		}
		select {
		case <-changed:
		case <-quiet:
			return object.Definition{}, false, unknown
		case <-ctx.Done():
			return object.Definition{}, false, false
		}
	}
}
