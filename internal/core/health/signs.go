package health

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// A sign returns why an object is not ready, or "".
type sign func(live *unstructured.Unstructured) string

func firstSign(live *unstructured.Unstructured, signs ...sign) string {
	for _, find := range signs {
		if reason := find(live); reason != "" {
			return reason
		}
	}
	return ""
}

// fieldIs finds one of the values at a path in the status.
func fieldIs(path string, values ...string) sign {
	return fieldWhere(path, func(value string) bool { return slices.Contains(values, value) })
}

// fieldIsNot finds a value other than the good one at a path in the status.
func fieldIsNot(path, good string) sign {
	return fieldWhere(path, func(value string) bool { return value != "" && value != good })
}

func fieldWhere(path string, isSign func(value string) bool) sign {
	return func(live *unstructured.Unstructured) string {
		for _, value := range valuesAt(statusOf(live), path) {
			if text := fmt.Sprint(value); isSign(text) {
				return withMessage(live, path, text)
			}
		}
		return ""
	}
}

// conditionIs finds a condition that has a status and one of the types.
func conditionIs(status string, kinds ...string) sign {
	return func(live *unstructured.Unstructured) string {
		if c, found := conditionsOf(live).find(status, kinds...); found {
			return c.String()
		}
		return ""
	}
}

// conditionsAt applies the conventions to parts of the status that have conditions of their own.
func conditionsAt(path string) sign {
	return func(live *unstructured.Unstructured) string {
		for _, holder := range object.Maps(valuesAt(statusOf(live), path)) {
			if reason := conditionsIn(live, holder).trouble(); reason != "" {
				return reason
			}
		}
		return ""
	}
}

// valuesAt returns what is at a path of field names. A * stands for each item of a list or a map.
func valuesAt(value any, path string) []any {
	if value == nil {
		return nil
	}
	if path == "" {
		return []any{value}
	}
	step, rest, _ := strings.Cut(path, ".")
	fields, _ := value.(map[string]any)
	if step != "*" {
		return valuesAt(fields[step], rest)
	}
	items, _ := value.([]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		items = append(items, fields[name])
	}
	var found []any
	for _, item := range items {
		found = append(found, valuesAt(item, rest)...)
	}
	return found
}
