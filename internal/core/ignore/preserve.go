package ignore

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// Preserve makes the ignored fields of target what they are in from, in place.
// managed gives, by field manager, the fields that it holds in the cluster.
func (r Rules) Preserve(target, from map[string]any, managed map[string][]field.Path) error {
	inTarget, err := r.locate(target)
	if err != nil {
		return err
	}
	inFrom, err := r.locate(from)
	if err != nil {
		return err
	}
	mergedLists := map[string]bool{}
	for _, path := range slices.Concat(inTarget, inFrom) {
		switch list := path.Parent(); {
		case !path.Last().IsItem():
			preserveField(target, from, path)
		case !mergedLists[list.String()]:
			mergedLists[list.String()] = true
			preserveItems(target, from, list, inTarget, inFrom)
		}
	}
	for manager, paths := range managed {
		if !r.TrustsManager(manager) {
			continue
		}
		for _, path := range paths {
			_, inBoth := path.Get(target)
			if value, found := path.Get(from); found && inBoth {
				path.Set(target, value)
			}
		}
	}
	return nil
}

func preserveField(target, from map[string]any, path field.Path) {
	if value, found := path.Get(from); found {
		path.Set(target, value)
		return
	}
	// A list item that is new in target has nothing to be preserved from.
	item := path
	for len(item) > 0 && !item.Last().IsItem() {
		item = item.Parent()
	}
	if _, found := item.Get(from); found {
		path.Remove(target)
	}
}

// preserveItems swaps the selected items of one list for those selected in from.
func preserveItems(target, from map[string]any, list field.Path, inTarget, inFrom []field.Path) {
	var merged []any
	items, selected := selection(target, list, inTarget)
	for i, item := range items {
		if !selected[i] {
			merged = append(merged, item)
		}
	}
	items, selected = selection(from, list, inFrom)
	for i, item := range items {
		if !selected[i] {
			continue
		}
		item = runtime.DeepCopyJSONValue(item)
		if step := itemStep(items, i); step.Keys() != nil && step.Position(merged) >= 0 {
			merged[step.Position(merged)] = item
		} else {
			merged = slices.Insert(merged, min(i, len(merged)), item)
		}
	}
	if len(merged) > 0 {
		list.Set(target, merged)
	} else {
		list.Remove(target)
	}
}

// selection returns the items of a list in obj, and the positions of those that paths select.
func selection(obj map[string]any, list field.Path, paths []field.Path) (items []any, selected map[int]bool) {
	value, _ := list.Get(obj)
	items, _ = value.([]any)
	selected = map[int]bool{}
	for _, path := range paths {
		if slices.Equal(path.Parent(), list) {
			selected[path.Last().Position(items)] = true
		}
	}
	return items, selected
}
