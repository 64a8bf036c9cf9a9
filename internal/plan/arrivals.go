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
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// arrivalGrace is how long a plan waits for a missing CRD to be announced. Terraform plans resources that do not
// depend on each other side by side, so the resource with a CRD may start a moment after one with its instances.
const arrivalGrace = 2 * time.Second

// arrivals are the CRDs that the resources of a run are about to install.
type arrivals struct {
	lock sync.Mutex
	// definitions are by cluster.
	definitions map[string][]object.Definition
	// hasUnknown reports that a resource cannot be rendered before the apply, and so may bring any kind.
	hasUnknown bool
	// rendering counts the renders that are under way.
	rendering int
	// changed is closed at the next change of the fields above. It is nil while nobody waits.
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

// beginRender counts a render as under way until done is called.
func (a *arrivals) beginRender() (done func()) {
	a.update(func() { a.rendering++ })
	return func() { a.update(func() { a.rendering-- }) }
}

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

func (a *arrivals) find(clusterName string, kind schema.GroupVersionKind) (object.Definition, bool) {
	a.lock.Lock()
	defer a.lock.Unlock()
	for _, definition := range a.definitions[clusterName] {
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
	var apis []string
	for name, has := range capabilities {
		for _, definition := range a.definitions[name] {
			apis = append(apis, without(definition.APIVersions(), has.APIVersions)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(apis)))
}

// without removes some texts from a list, in place.
func without(list, removed []string) []string {
	return slices.DeleteFunc(list, func(text string) bool { return slices.Contains(removed, text) })
}

// await looks for a kind until the run's other resources have gone quiet. mayArrive reports, of a kind that is not
// found, that a resource which cannot be rendered yet may bring it.
func (a *arrivals) await(
	ctx context.Context, clusterName string, kind schema.GroupVersionKind,
) (definition object.Definition, found, mayArrive bool) {
	a.awaitQuiet(ctx, func() bool {
		definition, found = a.find(clusterName, kind)
		return found
	})
	isMissing := !found && ctx.Err() == nil
	return definition, found, isMissing && a.expectsUnknown()
}

func (a *arrivals) expectsUnknown() bool {
	a.lock.Lock()
	defer a.lock.Unlock()
	return a.hasUnknown
}

// awaitQuiet returns once isDone says so, or once no render has been under way for arrivalGrace.
func (a *arrivals) awaitQuiet(ctx context.Context, isDone func() bool) {
	for {
		a.lock.Lock()
		if a.changed == nil {
			a.changed = make(chan struct{})
		}
		changed := a.changed
		isIdle := a.rendering == 0
		a.lock.Unlock()
		if isDone() {
			return
		}
		var quiet <-chan time.Time
		if isIdle {
			quiet = time.After(arrivalGrace)
		}
		select {
		case <-changed:
		case <-quiet:
			return
		case <-ctx.Done():
			return
		}
	}
}

// ExpectUnknown notes that a resource cannot be rendered before the apply, and so may bring kinds that others use.
func (r *Run) ExpectUnknown() { r.arrivals.update(func() { r.arrivals.hasUnknown = true }) }

// ArrivalWarnings warns if a rendering will change once the run's other resources have installed their CRDs.
// The rendering itself cannot count on those CRDs: whether their resources are planned first is chance, unless
// depends_on says so, and a provider is not told of depends_on.
func (r *Run) ArrivalWarnings(ctx context.Context, in Input, memory Memory, rendering *Rendering) []tree.Warning {
	absent := without(r.arrivals.absent(rendering.Pins.Capabilities), rendering.APIs)
	if !rendering.UsedCapabilities || len(absent) == 0 {
		return nil
	}
	in.APIVersions = slices.Concat(in.APIVersions, absent)
	memory.Pins = rendering.Pins
	env := r.newEnvironment(in, memory, r.recordOf(in, memory), nil)
	expanded, err := tree.Expand(ctx, in.Root, env)
	if err != nil {
		return nil
	}
	later, err := env.place(ctx, expanded, nil)
	isSame := func(a, b *tree.Object) bool { return reflect.DeepEqual(a.Object, b.Object) }
	if err != nil || slices.EqualFunc(later.Objects, rendering.Objects, isSame) {
		return nil
	}
	return []tree.Warning{{
		Path: in.Root.Name(), Code: warncode.NextPlanNotEmpty,
		Detail: "A chart tests for an API that another resource installs in this apply. " +
			"To have its effect in this plan, add it to api_versions: " + strings.Join(absent, ", "),
	}}
}
