// Package drift compares a live object with what the API server accepted, on
// the fields that were sent. Defaults, canonical forms and mutating webhooks are
// in both, so they never show, and the comparison needs no right to write.
package drift

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// Baseline is what one apply of an object leaves for later comparisons.
type Baseline struct {
	// Fields are the manifest's fields as the server counts them, which tells
	// keyed lists from those that are one value.
	Fields field.Set `json:"fields"`
	// Accepted is the server's answer on those fields, or nil if it was the manifest.
	Accepted map[string]any `json:"accepted,omitzero"`
	// Tolerated are fields that a hook has added, or a person before the object was adopted.
	Tolerated []field.Path `json:"tolerated,omitempty"`
	// Patched are the manifest's fields that a hook has changed. Accepted has them as the hook left them.
	Patched []field.Path `json:"patched,omitempty"`
}

// accepted returns what the baseline's fields should be.
func (b *Baseline) accepted(manifest map[string]any) map[string]any {
	if b.Accepted == nil {
		return manifest
	}
	return b.Accepted
}

// Accept returns the baseline of manifest, given the server's answer to its apply.
func Accept(manifest map[string]any, answer *unstructured.Unstructured) *Baseline {
	all := managersOf(answer)
	baseline := &Baseline{Fields: within(all.ours(), manifest)}
	baseline.accept(manifest, answer)
	for _, change := range baseline.additions(manifest, answer, all) {
		baseline.Tolerated = append(baseline.Tolerated, change.Path)
	}
	return baseline
}

// AcceptAs is Accept for an apply under another field manager than the provider's. It tolerates no addition.
func AcceptAs(name string, manifest map[string]any, answer *unstructured.Unstructured) *Baseline {
	baseline := &Baseline{}
	for _, m := range managersOf(answer) {
		if m.Manager == name {
			baseline.Fields = within(m.fields, manifest)
		}
	}
	baseline.accept(manifest, answer)
	return baseline
}

// accept keeps the server's answer on the baseline's fields, where it differs from the manifest.
func (b *Baseline) accept(manifest map[string]any, answer *unstructured.Unstructured) {
	accepted, _ := project(b.Fields, manifest, answer.Object).(map[string]any)
	if !b.Fields.IsLeaf() && !reflect.DeepEqual(accepted, project(b.Fields, manifest, manifest)) {
		b.Accepted = accepted
	}
}

// within returns the part of fields that value has. The owner's mark is in no manifest, so it drops out.
func within(fields field.Set, value any) field.Set {
	kept := field.Set{}
	for _, step := range fields.Steps() {
		child, found := step.In(value)
		below := within(fields[step], child)
		if repeatsKey(fields[step], child) {
			kept[step] = field.Set{}
		} else if found && (fields[step].IsLeaf() || !below.IsLeaf()) {
			kept[step] = below
		}
	}
	return kept
}

// repeatsKey reports a list of which every item was applied, and whose keys do not tell the items apart, as with
// two host ports of one container port. It is compared as one value.
func repeatsKey(fields field.Set, value any) bool {
	list, _ := value.([]any)
	steps := fields.Steps()
	if len(list) < 2 || len(steps) != len(list) {
		return false
	}
	positions := map[int]bool{}
	for _, step := range steps {
		positions[step.Position(list)] = true
	}
	delete(positions, -1)
	return len(positions) < len(list)
}

// project returns the part of answer that fields cover.
func project(fields field.Set, sent, answer any) any {
	if fields.IsLeaf() {
		if sent == nil || isEmptyMap(sent) {
			// What others put into an empty field is not ours to keep.
			return sent
		}
		return answer
	}
	list, isList := answer.([]any)
	if !isList {
		projected := map[string]any{}
		for step, below := range fields {
			name, _ := step.FieldName()
			sentChild, _ := step.In(sent)
			if child, found := step.In(answer); found {
				projected[name] = project(below, sentChild, child)
			}
		}
		return projected
	}
	projected := []any{}
	for _, step := range inOrder(fields, list) {
		sentItem, _ := step.In(sent)
		item := project(fields[step], sentItem, list[step.Position(list)])
		if keyed, isMap := item.(map[string]any); isMap && !fields[step].IsLeaf() {
			maps.Copy(keyed, step.Keys())
		}
		projected = append(projected, item)
	}
	return projected
}

func isEmptyMap(value any) bool {
	fields, isMap := value.(map[string]any)
	return isMap && len(fields) == 0
}

// inOrder returns the steps of fields that select an item of list, in the list's order.
func inOrder(fields field.Set, list []any) []field.Step {
	positions := map[field.Step]int{}
	for step := range fields {
		if position := step.Position(list); position >= 0 {
			positions[step] = position
		}
	}
	return slices.SortedFunc(maps.Keys(positions), func(a, b field.Step) int { return positions[a] - positions[b] })
}

// isVacant reports whether a field was sent only for a controller to fill, as the
// rules of an aggregated ClusterRole or a webhook's caBundle are.
func isVacant(step field.Step, sent any) bool {
	switch sent := sent.(type) {
	case []any:
		return len(sent) == 0
	case string:
		name, _ := step.FieldName()
		return sent == "" && slices.Contains([]string{"caBundle", "volumeName", "nodeName"}, name)
	}
	return sent == nil
}
