package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Dependence says, in a sentence, why a resource can be rendered only after others of the run have been applied, or
// returns "". rendering is nil if the render has failed, as it may for want of what a chart looks up.
func (r *Run) Dependence(ctx context.Context, in Input, memory Memory, rendering *Rendering) string {
	others, hasWrites := r.outlook.ofOthers(in.ID())
	hasUnknown := r.hasPendingUnknown()
	if !hasWrites && !hasUnknown {
		return ""
	}
	var own []*tree.Object
	if rendering != nil {
		own = slices.Concat(rendering.Objects, rendering.Hooks)
	}
	// The draft of a failed render has the lookups that it got to.
	d, _ := r.expand(ctx, in, memory)
	lookups := d.env.pinner.Lookups()
	for _, question := range slices.Sorted(maps.Keys(lookups)) {
		lookup := lookups[question]
		if memory.Pins.Answers[question] == nil && mayBeOutdated(lookup, own, others, hasUnknown) {
			return fmt.Sprintf("A chart looks up %s, which another resource may write in this apply.",
				strings.Trim(lookup.ID.String(), " /"))
		}
	}
	isMissed := func(obj *tree.Object) bool { return r.outlook.hasMissed(in.ID(), obj.ID.Cluster, obj.ID.GroupKind()) }
	if late := comesFromOutside(own, isMissed); late != nil {
		return fmt.Sprintf("The cluster has no kind %s yet, and another resource may bring it in this apply.",
			late.ID.GroupKind())
	}
	return ""
}

// mayBeOutdated reports whether a lookup may have another answer once others have been applied. own are the objects
// of the resource itself. hasUnknown reports that some resource cannot tell what it will write.
func mayBeOutdated(lookup pin.Lookup, own []*tree.Object, others writes, hasUnknown bool) bool {
	isLookedUp := func(obj *tree.Object) bool { return lookup.Matches(obj.ID) }
	if lookup.ID.Name != "" && slices.ContainsFunc(own, isLookedUp) {
		return false
	}
	isForeign := lookup.IsFound && !lookup.IsMarked
	mayBeOfUnknown := hasUnknown && !isForeign
	return others.outdates(lookup) || others.mayProduce(lookup) || mayBeOfUnknown
}

// comesFromOutside returns an object of a missing kind that no earlier wave and no other application of its own tree
// can bring, or nil. Its key has a guessed namespace, and the second plan may find the kind, and know better.
func comesFromOutside(objects []*tree.Object, isMissed func(*tree.Object) bool) *tree.Object {
	for _, late := range objects {
		if !isMissed(late) {
			continue
		}
		lateWave, _ := object.WaveOf(late.Unstructured)
		mayBringIt := func(obj *tree.Object) bool {
			wave, _ := object.WaveOf(obj.Unstructured)
			return !isMissed(obj) && (wave < lateWave || obj.Claimants[0] != late.Claimants[0])
		}
		if !slices.ContainsFunc(objects, mayBringIt) {
			return late
		}
	}
	return nil
}
