package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// NestedRefresh is what it takes to add a nested tree to a refreshed state.
type NestedRefresh struct {
	// Prior is the state before the refresh, and Own the one after it, which lacks the nested tree.
	Prior, Own  State
	Observation record.Observation
	// Rendering is that of the resource's own objects, and Nested what is below it now.
	Rendering *Rendering
	Nested    *Nested
	Standings map[string]record.NestedStanding
	Display   Display
}

// KeepNested returns a state with the nested tree of an earlier one.
func KeepNested(next, earlier State) State {
	next.Memory.Nested = earlier.Memory.Nested
	next.Memory.KnowsNested = earlier.Memory.KnowsNested
	next.Rendered = maps.Clone(next.Rendered)
	for key, text := range earlier.Rendered {
		if _, isNested := earlier.Memory.Nested[pathInKey(key)]; isNested {
			next.Rendered[key] = text
		}
	}
	return next
}

// RefreshNested returns the state with the nested tree as it runs. Flux follows its sources by itself, so a node
// that has arrived at what they say now is no change in the plan. Any other keeps the entries that state had.
func RefreshNested(r NestedRefresh) (next State, warnings []tree.Warning) {
	// What an earlier provider version has never shown is taken to be running, so that the upgrade plans no change.
	// The exception is a node whose inputs the plan changes anyway.
	isFirst := !r.Prior.Memory.KnowsNested
	next = KeepNested(r.Own, r.Prior)
	v := newNestedView(next, r.Nested, r.Display)
	followed := v.followed(r, isFirst)

	next.Memory.KnowsNested = true
	next.Memory.Pins = next.Memory.Pins.With(r.Nested.Pins)
	next.Memory.Nested = maps.Clone(next.Memory.Nested)
	if next.Memory.Nested == nil {
		next.Memory.Nested = map[string]record.Nested{}
	}
	isRendered := map[string]bool{}
	healed := map[object.ID]record.Observed{}
	known := knownSecrets(r.Observation)
	for _, node := range v.nodes {
		isRendered[node.Path] = true
		if !followed[node] {
			continue
		}
		next.Memory.Nested[node.Path] = v.remember(node)
		d := splitDrift(r.Standings[node.Path], next.Memory.Nested[node.Path].Unhealed, known)
		maps.Copy(healed, d.healed)
		next.Drift = append(next.Drift, nestedSentences(d.healed)...)
		warnings = append(warnings, standingWarnings(node, r.Standings[node.Path], d.lasting)...)
	}
	for path := range r.Prior.Memory.Nested {
		if !isRendered[path] && !v.isUnseen(path) && r.Standings[path].IsAbsent {
			delete(next.Memory.Nested, path)
			maps.DeleteFunc(next.Rendered, func(key, _ string) bool { return pathInKey(key) == path })
		}
	}

	shown := byPath(v.show(healed))
	for node := range followed {
		for key := range v.before[node.Path] {
			delete(next.Rendered, key)
		}
		for key, text := range shown[node.Path] {
			if r.Display.Compact && text == v.now[node.Path][key] {
				text = object.DigestText(text)
			}
			next.Rendered[key] = text
		}
	}
	// The resource's own drift may be only conceded fields, which are no reason for an apply.
	hasNestedDrift := len(next.Drift) > len(r.Own.Drift)
	if next.Status == Synced && hasNestedDrift {
		next.Status = Drifted
	}
	return next, warnings
}

// followed returns the nodes whose entries a refresh takes from the render. A status is about the objects that the
// cluster has, so it proves nothing while one of the node's inputs has yet to be applied.
func (v nestedView) followed(r NestedRefresh, isFirst bool) map[*tree.Node]bool {
	followed := map[*tree.Node]bool{}
	for _, node := range v.nodes {
		if isFirst || !v.isChanged(node) {
			followed[node] = true
		}
	}
	own := newRenderedMap(r.Display, r.Own)
	// The plan reports an ignore rule that fails.
	_ = own.addTree(r.Rendering.Tree)
	unapplied := map[object.ID]bool{}
	for _, obj := range r.Rendering.Objects {
		key := own.key(obj.ID, obj.Claimants[0].Path)
		unapplied[obj.ID] = !isSameEntry(r.Own.Rendered[key], own.entries[key])
	}
	appliers := map[object.ID]*tree.Node{}
	for _, obj := range v.tree.Objects {
		key := v.mask.ShownID(obj.ID).Key(obj.Claimants[0].Path)
		if !isSameEntry(v.prior.Rendered[key], v.now[obj.Claimants[0].Path][key]) {
			appliers[obj.ID] = obj.Claimants[0]
		}
	}
	for count := -1; count != len(followed); {
		count = len(followed)
		for _, node := range v.nodes {
			isPending := func(id object.ID) bool {
				applier := appliers[id]
				isOfAnother := applier != nil && applier != node
				return unapplied[id] || isOfAnother && !followed[applier]
			}
			switch awaitsInput := slices.ContainsFunc(inputsOf(node), isPending); {
			case awaitsInput && isFirst:
				delete(followed, node)
			case !awaitsInput && r.Standings[node.Path].Arrived:
				followed[node] = true
			}
		}
	}
	return followed
}

// nestedDrift is the drift of one node's workloads: what Flux heals when it is asked to, and what it does not.
type nestedDrift struct{ healed, lasting map[object.ID]record.Observed }

func splitDrift(standing record.NestedStanding, unhealed []string, known credential.Known) nestedDrift {
	d := nestedDrift{map[object.ID]record.Observed{}, map[object.ID]record.Observed{}}
	lasts := func(id object.ID, part record.Observed) bool {
		sentences := nestedSentences(map[object.ID]record.Observed{id: part})
		return standing.WhyLasting != "" || slices.Contains(unhealed, strings.Join(sentences, ""))
	}
	for id, observed := range standing.Drift {
		var healed, lasting record.Observed
		lasting.Missing = observed.Missing && lasts(id, record.Observed{Missing: true})
		healed.Missing = observed.Missing && !lasting.Missing
		for _, change := range withoutKnown(observed.Changes, known) {
			if lasts(id, record.Observed{Changes: []drift.Change{change}}) || isAutoscaled(change) {
				lasting.Changes = append(lasting.Changes, change)
			} else {
				healed.Changes = append(healed.Changes, change)
			}
		}
		d.healed[id], d.lasting[id] = healed, lasting
	}
	return d
}

// isAutoscaled reports replicas that an autoscaler would set again after any heal.
func isAutoscaled(change drift.Change) bool {
	return change.Path.String() == ".spec.replicas" && change.Manager == "kube-controller-manager"
}

func nestedSentences(drifted map[object.ID]record.Observed) (sentences []string) {
	for _, id := range slices.SortedFunc(maps.Keys(drifted), object.ID.Compare) {
		// Only an entry with a UID counts as deleted.
		entry := &record.Entry{Item: record.Item{ID: id}, UID: "applied by Flux"}
		sentences = append(sentences, shownDrift(Memory{}, entry, drifted[id])...)
	}
	return sentences
}

func standingWarnings(
	node *tree.Node, standing record.NestedStanding, lasting map[object.ID]record.Observed,
) (warnings []tree.Warning) {
	if sentences := nestedSentences(lasting); len(sentences) > 0 {
		why := standing.WhyLasting
		if why == "" {
			why = "it has been reconciled, and something changes these again"
		}
		detail := fmt.Sprintf("%s\n\n%s does not heal this: %s.", strings.Join(sentences, "\n"), node.Identity, why)
		warnings = append(warnings, tree.Warning{Path: node.Path, Code: warncode.DriftLeft, Detail: detail})
	}
	if count := len(standing.Unread); count > 0 {
		warnings = append(warnings, tree.Warning{Path: node.Path, Code: warncode.NotCompared, Detail: fmt.Sprintf(
			"Drift is not seen in %s, of %d such objects in all: the provider cannot read it, or does not know its name.",
			object.Mask{}.ShownID(standing.Unread[0]), count)})
	}
	return warnings
}

// AfterDelivery returns what private state keeps of a nested tree that Flux has reconciled. The drift that is still
// there is only a warning from now on, so that the plan can become empty.
func (c NestedChange) AfterDelivery(standings map[string]record.NestedStanding) map[string]record.Nested {
	memory := maps.Clone(c.Memory)
	for _, node := range slices.Concat(c.Steps...) {
		remembered := memory[node.Path]
		remembered.Unhealed = nil
		if standing := standings[node.Path]; standing.WhyLasting == "" {
			remembered.Unhealed = nestedSentences(standing.Drift)
		}
		memory[node.Path] = remembered
	}
	return memory
}

// WithDigestsOfTagged returns a state's nested nodes as they render under its mask. A first plan had no key for
// tags, so the next one would else take each masked value for a change.
func WithDigestsOfTagged(state State, tagged *Nested, display Display) map[string]record.Nested {
	v := newNestedView(state, tagged, display)
	memory := maps.Clone(state.Memory.Nested)
	for _, node := range v.nodes {
		if _, wasPlanned := memory[node.Path]; wasPlanned {
			memory[node.Path] = v.remember(node)
		}
	}
	return memory
}
