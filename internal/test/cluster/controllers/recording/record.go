package recording

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Variable is a part of a message that differs between objects: the first group of a pattern.
type Variable struct {
	Name    string
	Pattern *regexp.Regexp
}

// Record turns the states that an object went through after a request into a sequence.
// The variables replace parts of its messages, in the order given.
func (t Track) Record(
	request *unstructured.Unstructured, states []*unstructured.Unstructured, variables []Variable,
) Sequence {
	var frames []Frame
	previous := t.frame(request, request, variables)
	for _, state := range states {
		if frame := t.frame(request, state, variables); !reflect.DeepEqual(frame, previous) {
			frames = append(frames, frame)
			previous = frame
		}
	}
	start := 0
	if t.isOutcome != nil {
		start = max(0, slices.IndexFunc(frames, t.isOutcome))
	}
	return Sequence{Opening: frames[:start], Outcome: frames[start:]}
}

func (t Track) frame(request, state *unstructured.Unstructured, variables []Variable) Frame {
	frame := Frame{Fields: map[string]any{}}
	for _, path := range slices.Concat(t.literal, t.filled) {
		value := field(state, path)
		text, isText := value.(string)
		switch {
		case reflect.DeepEqual(value, field(request, path)):
		case value == nil:
			frame.Fields[path] = nil
		case isText && slices.Contains(t.literal, path):
			frame.Fields[path] = text
			if strings.HasSuffix(path, ".message") {
				frame.Fields[path] = generalise(text, variables)
			}
		default:
			frame.Fields[path] = Filled
		}
	}
	if !t.hasConditions {
		return frame
	}
	isSame := func(a, b map[string]any) bool {
		return textsOf(a) == textsOf(b) && a["observedGeneration"] == b["observedGeneration"]
	}
	conditions := conditionsOf(state)
	frame.SameConditions = len(conditions) > 0 && slices.EqualFunc(conditions, conditionsOf(request), isSame)
	if frame.SameConditions {
		return frame
	}
	for _, live := range conditions {
		condition := textsOf(live)
		if condition == textsOf(conditionOf(request, condition.Type)) {
			condition = Condition{Type: condition.Type, Kept: true}
		}
		condition.Message = generalise(condition.Message, variables)
		condition.Current = live["observedGeneration"] == state.GetGeneration()
		frame.Conditions = append(frame.Conditions, condition)
	}
	return frame
}

func generalise(message string, variables []Variable) string {
	for _, variable := range variables {
		for _, match := range slices.Backward(variable.Pattern.FindAllStringSubmatchIndex(message, -1)) {
			message = strings.Join([]string{message[:match[2]], "${", variable.Name, "}", message[match[3]:]}, "")
		}
	}
	return message
}

func field(obj *unstructured.Unstructured, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, Steps(path)...)
	return value
}

func conditionsOf(obj *unstructured.Unstructured) []map[string]any {
	return object.Maps(field(obj, "status.conditions"))
}

func conditionOf(obj *unstructured.Unstructured, conditionType string) map[string]any {
	for _, condition := range conditionsOf(obj) {
		if condition["type"] == conditionType {
			return condition
		}
	}
	return nil
}

func textsOf(live map[string]any) Condition {
	text := func(name string) string {
		value, _ := live[name].(string)
		return value
	}
	return Condition{Type: text("type"), Status: text("status"), Reason: text("reason"), Message: text("message")}
}
