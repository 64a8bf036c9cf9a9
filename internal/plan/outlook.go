package plan

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// outlook is what the resources that a run has planned so far are going to write. Terraform does not tell a provider
// of depends_on, but it plans a resource after all that it depends on. It is safe for concurrent use.
type outlook struct {
	lock sync.Mutex
	// byResource is by the id of the resource.
	byResource map[string]writes
	// missed has each missedKind as a key.
	missed sync.Map
	// isApplying is set by the first apply. Until then a provider cannot tell a second plan from a first.
	isApplying atomic.Bool
}

// missedKind is a kind that a resource has asked for, and of which its cluster had no version.
type missedKind struct {
	resource, cluster string
	kind              schema.GroupKind
}

func (o *outlook) noteMissed(resource, cluster string, kind schema.GroupKind) {
	o.missed.Store(missedKind{resource, cluster, kind}, true)
}

func (o *outlook) hasMissed(resource, cluster string, kind schema.GroupKind) bool {
	_, isMissed := o.missed.Load(missedKind{resource, cluster, kind})
	return isMissed
}

// writes are what an apply does to its clusters.
type writes struct {
	// changed are the objects that are created, updated or removed.
	changed []object.ID
	// namespaces are created if they are missing.
	namespaces []object.ID
	// producers are new custom resources, Jobs and hooks, which often have further objects made beside them.
	producers []object.ID
}

// writesOf returns what applying a proposal does.
func writesOf(prior State, t *tree.Tree, proposal Proposal) (w writes) {
	target := TargetOf(t, prior.Memory.Items, prior.Memory.Applications)
	recorded := map[object.ID]bool{}
	for _, item := range prior.Memory.Items {
		recorded[item.ID] = true
	}
	for _, item := range target.Items {
		key := prior.Memory.shownMask().ShownID(item.ID).Key(item.Path())
		switch {
		case item.Role == record.Implicit && !recorded[item.ID]:
			w.namespaces = append(w.namespaces, item.ID)
		case item.Role != record.Rendered:
		case !recorded[item.ID] || prior.Rendered[key] != proposal.Rendered[key]:
			w.changed = append(w.changed, item.ID)
		}
		if !recorded[item.ID] && (!object.IsBuiltIn(item.Group) || item.Kind == "Job") {
			w.producers = append(w.producers, item.ID)
		}
	}
	for _, hook := range target.Hooks {
		if !recorded[hook.ID] {
			w.producers = append(w.producers, hook.ID)
		}
	}
	for _, removal := range target.Removals(prior.Memory.Items) {
		if removal.Action == prune.Delete && removal.Role == record.Rendered {
			w.changed = append(w.changed, removal.ID)
		}
	}
	return w
}

// outdates reports whether the writes change what a lookup is about.
func (w writes) outdates(lookup pin.Lookup) bool {
	createsNamespace := !lookup.IsFound && slices.ContainsFunc(w.namespaces, lookup.Matches)
	return createsNamespace || slices.ContainsFunc(w.changed, lookup.Matches)
}

// mayProduce reports whether what a lookup has not found may follow from the writes, as a Certificate's Secret does.
func (w writes) mayProduce(lookup pin.Lookup) bool {
	return !lookup.IsFound && slices.ContainsFunc(w.producers, func(id object.ID) bool {
		return id.Cluster == lookup.ID.Cluster && id.Namespace != "" && id.Namespace == lookup.ID.Namespace
	})
}

// ofOthers returns the writes of all resources but one. Once the run applies, Terraform plans a resource only after
// those that it depends on have been applied, so there are none to wait for.
func (o *outlook) ofOthers(resource string) (all writes, hasAny bool) {
	if o.isApplying.Load() {
		return writes{}, false
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	for id, w := range o.byResource {
		if id != resource {
			hasAny = true
			all.changed = append(all.changed, w.changed...)
			all.namespaces = append(all.namespaces, w.namespaces...)
			all.producers = append(all.producers, w.producers...)
		}
	}
	return all, hasAny
}

// Expect notes that the run has planned to apply a proposal.
func (r *Run) Expect(in Input, prior State, rendering *Rendering, proposal Proposal) {
	w := writesOf(prior, rendering.Tree, proposal)
	r.outlook.lock.Lock()
	defer r.outlook.lock.Unlock()
	if r.outlook.byResource == nil {
		r.outlook.byResource = map[string]writes{}
	}
	r.outlook.byResource[in.ID()] = w
}

// BeginApply notes that the run is an apply.
func (r *Run) BeginApply() { r.outlook.isApplying.Store(true) }

// IsApplying reports whether the run is known to be an apply.
func (r *Run) IsApplying() bool { return r.outlook.isApplying.Load() }

// HasPendingChange reports whether the run is a plan in which an application is going to change.
func (r *Run) HasPendingChange() bool {
	_, hasWrites := r.outlook.ofOthers("")
	return hasWrites || r.hasPendingUnknown()
}

func (r *Run) hasPendingUnknown() bool { return r.arrivals.expectsUnknown() && !r.IsApplying() }

// withoutOutdated returns the pins of a refresh, but for the lookups of what other resources are going to write.
// The second plan then asks again. A lookup that is pinned holds in both plans, whatever their order of resources.
func (r *Run) withoutOutdated(resource string, pinner *pin.Pinner) pin.Pins {
	pins := pinner.Used()
	lookups := pinner.Lookups()
	if len(lookups) == 0 {
		return pins
	}
	others, _ := r.outlook.ofOthers(resource)
	pins.Answers = maps.Clone(pins.Answers)
	for question, lookup := range lookups {
		if others.outdates(lookup) {
			delete(pins.Answers, question)
		}
	}
	return pins
}
