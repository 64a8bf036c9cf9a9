package field

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Get returns the value at the path, itself and not a copy.
func (p Path) Get(root any) (any, bool) {
	for _, step := range p {
		var found bool
		if root, found = step.In(root); !found {
			return nil, false
		}
	}
	return root, true
}

// Set writes a copy of value at the path. It adds missing maps on the way, and
// appends a missing last item, but does nothing below an item that is missing.
func (p Path) Set(root map[string]any, value any) {
	set(root, p, runtime.DeepCopyJSONValue(value))
}

func set(parent any, path Path, value any) (changed any, ok bool) {
	if len(path) == 0 {
		return value, true
	}
	step, rest := path[0], path[1:]
	if name, isField := step.FieldName(); isField {
		fields, isMap := parent.(map[string]any)
		if parent == nil {
			fields = map[string]any{}
		} else if !isMap {
			return nil, false
		}
		changed, ok = set(fields[name], rest, value)
		if ok {
			fields[name] = changed
		}
		return fields, ok
	}
	list, isList := parent.([]any)
	if parent != nil && !isList {
		return nil, false
	}
	i := step.Position(list)
	if i < 0 {
		return append(list, value), len(rest) == 0
	}
	changed, ok = set(list[i], rest, value)
	if ok {
		list[i] = changed
	}
	return list, ok
}

// Remove deletes the value at the path, if there is one.
func (p Path) Remove(root map[string]any) {
	parent, _ := p.Parent().Get(root)
	switch parent := parent.(type) {
	case map[string]any:
		if name, isField := p.Last().FieldName(); isField {
			delete(parent, name)
		}
	case []any:
		if i := p.Last().Position(parent); i >= 0 {
			set(root, p.Parent(), slices.Delete(parent, i, i+1))
		}
	}
}

// Copy makes the field at the path as source has it, or lacks it. It reports whether source has it.
func (p Path) Copy(root, source map[string]any) bool {
	value, found := p.Get(source)
	if found {
		p.Set(root, value)
	} else {
		p.Remove(root)
	}
	return found
}
