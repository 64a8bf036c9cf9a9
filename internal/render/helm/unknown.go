package helm

import (
	"errors"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
)

// The functions here cover what Helm does with an unknown value before any template runs.

// checkConditions returns an error if an unknown value may switch a subchart on or off. It has to be called before
// the dependencies are processed.
func (c *Chart) checkConditions(values Values) (err error) {
	var conditions []string
	eachChart(c.root, func(owner *chart.Chart) {
		for _, dependency := range owner.Metadata.Dependencies {
			conditions = append(conditions, strings.Split(dependency.Condition, ",")...)
			for _, tag := range dependency.Tags {
				conditions = append(conditions, "tags."+tag)
			}
		}
	})
	// A subchart's conditions start at its own values, and an unknown value may stand for a whole table.
	var visit func(path string, value any)
	visit = func(path string, value any) {
		fields, _ := value.(map[string]any)
		for key, item := range fields {
			visit(path+"."+key, item)
		}
		text, _ := value.(string)
		leadsTo := func(condition string) bool { return leadsToCondition(path, strings.TrimSpace(condition)) }
		if unknown.In(text) && slices.ContainsFunc(conditions, leadsTo) {
			err = errors.New("may switch a subchart on or off")
		}
	}
	visit("", map[string]any(values))
	return err
}

// leadsToCondition reports whether a path, which starts with a dot, ends in a condition or in one of its tables.
func leadsToCondition(path, condition string) bool {
	var start string
	for key := range strings.SplitSeq(condition, ".") {
		start += "." + key
		if strings.HasSuffix(path, start) {
			return true
		}
	}
	return false
}

// removableKeys returns the keys that Helm would remove from the merged values if the unknown ones were null.
func (c *Chart) removableKeys(given Values, merged map[string]any) ([]string, error) {
	withNulls, err := c.library.coalesce(c.root, nulled(given))
	return missingKeys(merged, withNulls), err
}

func nulled(values map[string]any) map[string]any {
	copied := map[string]any{}
	for key, value := range values {
		if inner, isTable := value.(map[string]any); isTable {
			value = nulled(inner)
		} else if text, _ := value.(string); text == unknown.Any {
			value = nil
		}
		copied[key] = value
	}
	return copied
}

func missingKeys(values, other map[string]any) (keys []string) {
	for key, value := range values {
		if _, isThere := other[key]; !isThere {
			keys = append(keys, key)
		}
		if inner, isTable := value.(map[string]any); isTable {
			otherInner, _ := other[key].(map[string]any)
			keys = append(keys, missingKeys(inner, otherInner)...)
		}
	}
	return keys
}
