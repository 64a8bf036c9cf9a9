package drift

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// Compare returns how live has left the baseline of manifest, apart from ignored fields.
func (b *Baseline) Compare(
	manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules,
) ([]Change, error) {
	all := managersOf(live)
	accepted := b.accepted(manifest)
	if len(rules) > 0 {
		var err error
		if live, accepted, err = withoutIgnored(manifest, accepted, live, rules); err != nil {
			return nil, err
		}
	}
	c := comparison{managers: all}
	c.children(nil, b.Fields, manifest, accepted, live.Object)
	for _, added := range append(b.additions(manifest, live, all), c.replacements...) {
		if !slices.ContainsFunc(b.Tolerated, added.Path.HasPrefix) {
			c.changes = append(c.changes, added)
		}
	}
	isTrusted := func(change Change) bool { return rules.TrustsManager(change.Manager) }
	return slices.DeleteFunc(c.changes, isTrusted), nil
}

// withoutIgnored returns copies of live and accepted whose ignored fields are both the manifest's.
func withoutIgnored(
	manifest, accepted map[string]any, live *unstructured.Unstructured, rules ignore.Rules,
) (*unstructured.Unstructured, map[string]any, error) {
	live = live.DeepCopy()
	whole := (&unstructured.Unstructured{Object: accepted}).DeepCopy().Object
	// A jq expression may select on the object's identity.
	for _, path := range field.Identity {
		if value, found := path.Get(manifest); found {
			path.Set(whole, value)
		}
	}
	if err := rules.Preserve(live.Object, manifest, nil); err != nil {
		return nil, nil, err
	}
	return live, whole, rules.Preserve(whole, manifest, nil)
}

type comparison struct {
	managers managers
	changes  []Change
	// replacements are list items that stand in the place of removed ones.
	replacements []Change
}

func (c *comparison) report(verb Verb, path field.Path, value any) {
	change := Change{Verb: verb, Path: path, Value: value}
	if verb == Changed {
		change.Manager = c.managers.holder(path)
	}
	c.changes = append(c.changes, change)
}

func (c *comparison) children(parent field.Path, fields field.Set, sent, accepted, live any) {
	for _, step := range fields.Steps() {
		path := parent.Child(step)
		sentValue, _ := step.In(sent)
		want, wanted := step.In(accepted)
		got, present := step.In(live)
		isLeaf := fields[step].IsLeaf()
		isGone := wanted && !present
		switch {
		case isLeaf && isVacant(step, sentValue):
		// Filling a vacant field is no change. additions reports it if a person has.
		case isGone && (step.IsItem() || isLeaf):
			c.report(Removed, path, nil)
			c.findReplacements(path, fields, sentValue, live)
		case !isLeaf:
			c.children(path, fields[step], sentValue, want, got)
		case c.differs(path, sentValue, want, got):
			c.report(Changed, path, got)
		}
	}
	c.order(parent, fields, accepted, live)
}

// findReplacements finds a removed item that is still in its list under another key, such as a renumbered port.
// The list cannot have both, so a heal has to remove the replacement, even one that a controller has made.
// Replacements that people have made are left to additions.
func (c *comparison) findReplacements(removed field.Path, ours field.Set, sent, list any) {
	if removed.Last().Keys() == nil {
		return
	}
	name, _ := field.Name("name").In(sent)
	for _, m := range c.managers {
		if m.isOurs() || owner.IsPerson(m.Manager) {
			continue
		}
		theirs, _ := m.fields.At(removed.Parent())
		for _, step := range theirs.Steps() {
			item, isLive := step.In(list)
			itsName, _ := field.Name("name").In(item)
			if _, isOurs := ours[step]; isLive && !isOurs && reflect.DeepEqual(name, itsName) {
				c.replacements = append(c.replacements, Change{Verb: Added, Path: removed.Parent().Child(step), Manager: m.Manager})
			}
		}
	}
}

func (c *comparison) differs(path field.Path, sent, want, got any) bool {
	if !isEmptyMap(sent) {
		return !reflect.DeepEqual(want, got)
	}
	// An empty map is either open to other managers' fields, as resources is, or
	// one value, as a selector is. Only the second passes to whoever fills it.
	if _, stillOurs := c.managers.ours().At(path); stillOurs || field.IsEmpty(got) {
		return false
	}
	return slices.ContainsFunc(c.managers, func(m manager) bool {
		node, holds := m.fields.At(path)
		return holds && node.IsLeaf()
	})
}

// order reports keyed items that have changed places. It matters for init
// containers, and for variables that refer to each other.
func (c *comparison) order(path field.Path, fields field.Set, accepted, live any) {
	acceptedList, _ := accepted.([]any)
	liveList, _ := live.([]any)
	if len(acceptedList) < 2 {
		return
	}
	want, got := inOrder(fields, acceptedList), inOrder(fields, liveList)
	areKeyed := len(want) > 1 && want[0].Keys() != nil
	if areKeyed && len(want) == len(got) && !slices.Equal(want, got) {
		c.report(Reordered, path, nil)
	}
}

// notDrift holds kubectl's own notes and the owner's mark. Removing restartedAt would restart the workload again.
var notDrift = []field.Step{
	field.Name(corev1.LastAppliedConfigAnnotation),
	field.Name("kubectl.kubernetes.io/restartedAt"),
	field.Name("kubernetes.io/change-cause"),
	field.Name("deployment.kubernetes.io/revision"),
	field.Name(owner.Key),
	field.Name(owner.DisclaimerKey),
}

// additions returns the fields that people have set beside those that were sent.
func (b *Baseline) additions(manifest map[string]any, live *unstructured.Unstructured, all managers) []Change {
	var changes []Change
	var walk func(name string, parent field.Path, theirs, ours field.Set)
	walk = func(name string, parent field.Path, theirs, ours field.Set) {
		for _, step := range theirs.Steps() {
			path := parent.Child(step)
			_, isOurs := ours[step]
			sent, _ := path.Get(manifest)
			value, present := path.Get(live.Object)
			if !present || slices.Contains(notDrift, step) {
				continue
			}
			isWhole := theirs[step].IsLeaf() || step.IsItem() && theirs[step].HasSelf()
			isNew := !isOurs && isWhole
			wasVacant := isOurs && isVacant(step, sent)
			isFilled := wasVacant && theirs[step].IsLeaf() && !field.IsEmpty(value)
			if isNew || isFilled {
				changes = append(changes, Change{Verb: Added, Path: path, Manager: name})
			} else {
				walk(name, path, theirs[step], ours[step])
			}
		}
	}
	for _, m := range all {
		// Replicas that the manifest leaves out are anyone's to scale.
		if owner.IsPerson(m.Manager) && m.Subresource == "" && m.APIVersion == live.GetAPIVersion() {
			walk(m.Manager, nil, m.fields, b.Fields)
		}
	}
	return changes
}
