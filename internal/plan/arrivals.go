package plan

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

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

// ExpectUnknown notes that a resource cannot be rendered before the apply, and so
// may bring kinds that others use.
func (r *Run) ExpectUnknown() { r.arriving.expectUnknown() }

// ArrivalWarnings says if a rendering will change once the run's other resources have
// installed their CRDs. It cannot count on them: whether they are planned first is
// chance, unless depends_on says so, and a provider is not told of that.
func (r *Run) ArrivalWarnings(ctx context.Context, in Input, memory Memory, rendering *Rendering) []tree.Warning {
	absent := slices.DeleteFunc(r.arriving.absent(rendering.Pins.Capabilities), func(api string) bool { return slices.Contains(rendering.APIs, api) })
	if !rendering.UsedCapabilities || len(absent) == 0 {
		return nil
	}
	in.APIVersions, memory.Pins = slices.Concat(in.APIVersions, absent), rendering.Pins
	p := newPinner(r, in, memory)
	d, err := tree.Expand(ctx, in.Root, p)
	if err != nil {
		return nil
	}
	later, err := p.place(ctx, d, nil)
	if err != nil || slices.EqualFunc(later.Objects, rendering.Objects, func(a, b *tree.Object) bool { return reflect.DeepEqual(a.Object, b.Object) }) {
		return nil
	}
	return []tree.Warning{{
		Path: in.Root.Name(), Summary: "The next plan will not be empty",
		Detail: "A chart tests for an API that another resource installs in this apply. To have its effect in this plan, add it to api_versions: " + strings.Join(absent, ", "),
	}}
}
