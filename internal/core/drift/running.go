package drift

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// An object that another tool has applied has no baseline. What the server has made of its manifest is told from
// drift by who holds a field, and by what the two values mean.

// AsRunning returns another tool's manifest with the drift of its live object written in. isInstaller tells the field
// managers that have written this very manifest, so that whatever they hold is the server's answer to it.
func AsRunning(
	manifest map[string]any, live *unstructured.Unstructured, isInstaller func(manager string) bool,
) map[string]any {
	o := overlay{managers: managersOf(live), held: field.Held(live.GetManagedFields()), isInstaller: isInstaller}
	running := o.fields(nil, manifest, live.Object)
	if status, isStated := manifest["status"]; isStated {
		running["status"] = status
	}
	return running
}

type overlay struct {
	managers    managers
	held        field.Set
	isInstaller func(manager string) bool
}

func (o overlay) value(path field.Path, sent, got any) any {
	held, isHeld := o.held.At(path)
	isOneValue := isHeld && held.IsLeaf()
	if isVacant(path.Last(), sent) || isOneValue && o.isInstaller(o.managers.holder(path)) {
		return sent
	}
	switch sent := sent.(type) {
	case map[string]any:
		if fields, isMap := got.(map[string]any); isMap && !o.held.IsWholeSelector(path) {
			return o.fields(path, sent, fields)
		}
	case []any:
		if items, isList := got.([]any); isList {
			return o.items(path, held, sent, items)
		}
	}
	if meansTheSame(sent, got) {
		return sent
	}
	return got
}

func (o overlay) fields(parent field.Path, sent, got map[string]any) map[string]any {
	running := map[string]any{}
	for name, value := range sent {
		if live, isLive := got[name]; isLive {
			running[name] = o.value(parent.Child(field.Name(name)), value, live)
		} else if object.WithoutZeros(value) == nil {
			// The server stores few empty values.
			running[name] = value
		}
	}
	return running
}

// items pairs the items of two lists by the keys in held or, in a list that is one value, by position.
func (o overlay) items(parent field.Path, held field.Set, sent, got []any) []any {
	steps := held.Steps()
	if len(steps) == 0 && len(sent) != len(got) {
		return got
	}
	running := []any{}
	for i, item := range sent {
		step := field.Index(i)
		if len(steps) > 0 {
			at := slices.IndexFunc(steps, func(step field.Step) bool { return step.Position(sent) == i })
			if at < 0 {
				continue
			}
			step = steps[at]
		}
		if live, isLive := step.In(got); isLive {
			running = append(running, o.value(parent.Child(step), item, live))
		}
	}
	return running
}

// meansTheSame allows for the canonical form of a quantity, such as 500m for 0.5.
func meansTheSame(sent, got any) bool {
	return reflect.DeepEqual(sent, got) || object.SameButForZeros(sent, got) || field.IsQuantityOf(got, sent)
}

// Dropped returns the fields of live that another tool's manifest has stated, and that request lacks.
func Dropped(former map[string]any, request, live *unstructured.Unstructured) []field.Path {
	isScaled := slices.ContainsFunc(managersOf(live), func(m manager) bool {
		_, holds := m.fields.At(replicasPath)
		return holds && m.Subresource != ""
	})
	paths := leaving(nil, within(field.Held(live.GetManagedFields()), former), request.Object)
	return slices.DeleteFunc(paths, func(path field.Path) bool {
		was, _ := path.Get(former)
		isControllers := path[0] == field.Name("status") || isVacant(path.Last(), was)
		return isControllers || isScaled && slices.Equal(path, replicasPath)
	})
}
