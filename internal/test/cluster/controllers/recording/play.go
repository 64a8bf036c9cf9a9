package recording

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Filling is what a sequence needs to know about the object that it is played to.
type Filling struct {
	// Request is the object before the first frame. A condition that a frame keeps is copied from it.
	Request *unstructured.Unstructured
	// Echoes are written only where a frame has their paths, so they lag as they did.
	Echoes map[string]any
	// Facts are written where a frame has their paths, and with the last frame at the latest. Nil removes a field.
	Facts     map[string]any
	Variables map[string]string
}

// Expand fills in the variables of a message.
func (f Filling) Expand(message string) string {
	return os.Expand(message, func(name string) string { return f.Variables[name] })
}

// Play returns obj as it is after a frame.
func (t Track) Play(
	obj *unstructured.Unstructured, frame Frame, filling Filling, isLast bool,
) (*unstructured.Unstructured, error) {
	values := map[string]any{}
	for path, recorded := range frame.Fields {
		if fact, found := filling.Facts[path]; found {
			values[path] = fact
		} else if echo, found := filling.Echoes[path]; found && recorded == Filled {
			values[path] = echo
		} else if text, isText := recorded.(string); !isText {
			values[path] = nil
		} else if text != Filled {
			values[path] = filling.Expand(text)
		}
	}
	if isLast {
		maps.Copy(values, filling.Facts)
	}
	if frame.SameConditions {
		values["status.conditions"] = conditionsOf(filling.Request)
	} else if t.hasConditions {
		values["status.conditions"] = filling.conditions(frame.Conditions)
	}

	// Through JSON, since a fact may be a struct.
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	values = nil
	if err := kjson.Unmarshal(encoded, &values); err != nil {
		return nil, err
	}
	next := obj.DeepCopy()
	for _, path := range slices.Sorted(maps.Keys(values)) {
		if values[path] == nil || values[path] == "" {
			unstructured.RemoveNestedField(next.Object, Steps(path)...)
		} else if err := unstructured.SetNestedField(next.Object, values[path], Steps(path)...); err != nil {
			return nil, err
		}
	}
	return next, nil
}

func (f Filling) conditions(recorded []Condition) (conditions []map[string]any) {
	for _, condition := range recorded {
		before := conditionOf(f.Request, condition.Type)
		live := maps.Clone(before)
		if !condition.Kept {
			live = map[string]any{
				"type":               condition.Type,
				"message":            f.Expand(condition.Message),
				"lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
			}
			// An Application's conditions have neither.
			if condition.Status != "" {
				live["status"], live["reason"] = condition.Status, condition.Reason
			}
			if textsOf(live) == textsOf(before) {
				live = maps.Clone(before)
			}
		}
		if live == nil {
			continue
		}
		if condition.Current {
			live["observedGeneration"] = f.Request.GetGeneration()
		}
		conditions = append(conditions, live)
	}
	return conditions
}
