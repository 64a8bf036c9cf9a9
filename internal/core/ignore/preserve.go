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
	fields, lists := placesOf(target, from, inTarget, inFrom)
	for _, at := range fields {
		preserveField(target, from, at)
	}
	for _, list := range lists {
		preserveItems(target, from, list, inTarget, inFrom)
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

// placesOf returns where the ignored fields are in both forms, and the lists that have ignored items.
func placesOf(target, from map[string]any, inTarget, inFrom []field.Path) (fields, lists []place) {
	paths := slices.Concat(inTarget, inFrom)
	pairs, isListed := newPairing(target, from, paths), map[string]bool{}
	for i, path := range paths {
		isItem := path.Last().IsItem()
		if isItem {
			path = path.Parent()
		}
		switch at, found := pairs.place(path, i < len(inTarget)); {
		case !found:
		case !isItem:
			fields = append(fields, at)
		case !isListed[at.target.String()]:
			isListed[at.target.String()] = true
			lists = append(lists, at)
		}
	}
	return fields, lists
}

func preserveField(target, from map[string]any, at place) {
	if value, found := at.from.Get(from); found {
		at.target.Set(target, value)
		return
	}
	// A list item that is new in target has nothing to be preserved from.
	item := at.from
	for len(item) > 0 && !item.Last().IsItem() {
		item = item.Parent()
	}
	if _, found := item.Get(from); found {
		at.target.Remove(target)
	}
}

// preserveItems swaps the selected items of one list for those selected in from.
func preserveItems(target, from map[string]any, list place, inTarget, inFrom []field.Path) {
	own, isOwnSelected := selection(target, list.target, inTarget)
	items, selected := selection(from, list.from, inFrom)
	var merged []any
	for i, item := range own {
		// An item that has only moved to an ignored position is not the ignored one.
		step := itemStep(own, i)
		former := step.Position(items)
		hasMoved := step.Keys() != nil && former >= 0 && !selected[former]
		if hasMoved || !isOwnSelected[i] {
			merged = append(merged, item)
		}
	}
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
		list.target.Set(target, merged)
	} else {
		list.target.Remove(target)
	}
}

// selection returns the items of a list in obj, and the positions of those that paths select.
func selection(obj map[string]any, list field.Path, paths []field.Path) (items []any, selected map[int]bool) {
	items = itemsAt(obj, list)
	selected = map[int]bool{}
	for _, path := range paths {
		if slices.Equal(path.Parent(), list) {
			selected[path.Last().Position(items)] = true
		}
	}
	return items, selected
}
