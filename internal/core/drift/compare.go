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
func (b *Baseline) Compare(manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules) ([]Change, error) {
	all := managersOf(live)
	accepted := b.Accepted
	if accepted == nil {
		accepted = manifest
	}
	if len(rules) > 0 {
		var err error
		if live, accepted, err = b.withoutIgnored(manifest, accepted, live, rules); err != nil {
			return nil, err
		}
	}
	c := comparison{managers: all}
	c.children(nil, b.Fields, manifest, accepted, live.Object)
	for _, added := range b.additions(manifest, live, all) {
		if !slices.ContainsFunc(b.Tolerated, added.Path.HasPrefix) {
			c.changes = append(c.changes, added)
		}
	}
	return slices.DeleteFunc(c.changes, func(change Change) bool { return rules.TrustsManager(change.Manager) }), nil
}

// withoutIgnored returns copies of live and accepted whose ignored fields are both the manifest's.
func (b *Baseline) withoutIgnored(manifest, accepted map[string]any, live *unstructured.Unstructured, rules ignore.Rules) (*unstructured.Unstructured, map[string]any, error) {
	live = live.DeepCopy()
	whole := (&unstructured.Unstructured{Object: accepted}).DeepCopy().Object
	// An expression may select on a field that is in no manager's set.
	for _, path := range []field.Path{field.Names("apiVersion"), field.Names("kind"), field.Names("metadata", "name"), field.Names("metadata", "namespace")} {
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
		switch {
		case fields[step].IsLeaf() && isVacant(step, sentValue):
		case wanted && !present && (step.IsItem() || fields[step].IsLeaf()):
			c.report(Removed, path, nil)
		case !fields[step].IsLeaf():
			c.children(path, fields[step], sentValue, want, got)
		case c.differs(path, sentValue, want, got):
			c.report(Changed, path, got)
		}
	}
	c.order(parent, fields, accepted, live)
}

func (c *comparison) differs(path field.Path, sent, want, got any) bool {
	if fields, isMap := sent.(map[string]any); !isMap || len(fields) > 0 {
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
	if len(want) > 1 && len(want) == len(got) && want[0].Keys() != nil && !slices.Equal(want, got) {
		c.report(Reordered, path, nil)
	}
}

// kubectl's own notes. Removing the one that restarts a workload would restart it again.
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
			switch {
			case !present || slices.Contains(notDrift, step):
			case !isOurs && (theirs[step].IsLeaf() || step.IsItem() && theirs[step].HasSelf()),
				isOurs && theirs[step].IsLeaf() && isVacant(step, sent) && !field.IsEmpty(value):
				changes = append(changes, Change{Verb: Added, Path: path, Manager: name})
			default:
				walk(name, path, theirs[step], ours[step])
			}
		}
	}
	for _, m := range all {
		// Replicas that the manifest leaves out are anyone's to scale.
		if isPerson(m.Manager) && m.Subresource == "" && m.APIVersion == live.GetAPIVersion() {
			walk(m.Manager, nil, m.fields, b.Fields)
		}
	}
	return changes
}
