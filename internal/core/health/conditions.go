package health

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func specOf(live *unstructured.Unstructured) map[string]any { return object.Map(live.Object, "spec") }

func statusOf(live *unstructured.Unstructured) map[string]any {
	return object.Map(live.Object, "status")
}

// isBehind reports whether observed, a number or its text, is a generation before that of live.
func isBehind(live *unstructured.Unstructured, observed any) bool {
	generation, err := strconv.ParseInt(fmt.Sprint(observed), 10, 64)
	return err == nil && generation < live.GetGeneration()
}

func unobserved(live *unstructured.Unstructured) Result {
	return Result{Progressing, fmt.Sprintf("its controller has not reported on generation %d", live.GetGeneration())}
}

type condition struct {
	kind, status, reason, message string
	// since is the time of the last transition, in a form that sorts.
	since string
}

func (c condition) String() string {
	description := c.kind + " is " + c.status
	for _, part := range []string{c.reason, c.message} {
		if part != "" {
			description += ": " + part
		}
	}
	return description
}

type conditions []condition

// conditionsOf returns the conditions of live, without those about an older generation.
func conditionsOf(live *unstructured.Unstructured) conditions {
	return conditionsIn(live, statusOf(live))
}

// conditionsIn is conditionsOf for a part of the status that has its own.
func conditionsIn(live *unstructured.Unstructured, holder map[string]any) conditions {
	var current conditions
	for _, fields := range object.Maps(holder["conditions"]) {
		// Some controllers write 0 for a generation that they do not track.
		if observed := fields["observedGeneration"]; observed == int64(0) || !isBehind(live, observed) {
			current = append(current, condition{
				kind:    object.String(fields, "type"),
				status:  conditionStatus(fields["status"]),
				reason:  object.String(fields, "reason"),
				message: object.String(fields, "message"),
				since:   object.String(fields, "lastTransitionTime"),
			})
		}
	}
	return current
}

// conditionStatus also reads the booleans and the lower case that some operators write.
func conditionStatus(value any) string {
	switch value {
	case true, "true":
		return "True"
	case false, "false":
		return "False"
	}
	text, _ := value.(string)
	return text
}

// find returns the first condition that has a status and one of the types.
func (all conditions) find(status string, kinds ...string) (condition, bool) {
	for _, c := range all {
		if c.status == status && slices.Contains(kinds, c.kind) {
			return c, true
		}
	}
	return condition{}, false
}

// require is Healthy once each of the types is true, and Progressing until then.
func (all conditions) require(kinds ...string) Result {
	for _, kind := range kinds {
		at := slices.IndexFunc(all, func(c condition) bool { return c.kind == kind })
		if at < 0 {
			return Result{Progressing, fmt.Sprintf("its controller has not reported %s yet", kind)}
		}
		if all[at].status != "True" {
			return Result{Progressing, all[at].String()}
		}
	}
	return Result{Healthy, kinds[len(kinds)-1] + " is True"}
}

// requires returns the rule of a kind that is ready once these conditions are true.
func requires(kinds ...string) rule {
	return func(live *unstructured.Unstructured, _ Facts) Result { return conditionsOf(live).require(kinds...) }
}
