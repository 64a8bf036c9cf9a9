package helm

import (
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// placeholders are the values of a chart that only stand for sensitive ones.
// The real render checks those against the schema.
type placeholders map[string]any

// mayBeEncrypted returns the values that may stand for encrypted ones: placeholders, and all numbers,
// since the number that stands for an encrypted one looks like any other.
func mayBeEncrypted(values map[string]any) map[string]any {
	found := map[string]any{}
	for key, value := range values {
		if inner, isTable := value.(map[string]any); isTable {
			found[key] = mayBeEncrypted(inner)
			continue
		}
		eachScalar("", value, func(_ string, scalar any) {
			text, _ := scalar.(string)
			if _, isNumber := scalar.(float64); isNumber || object.HoldsPlaceholder(text) {
				found[key] = value
			}
		})
	}
	return found
}

// ofSubchart includes the globals, which Helm hands down.
func (p placeholders) ofSubchart(name string) placeholders {
	own, _ := p[name].(map[string]any)
	globals, found := p[chartutil.GlobalKey]
	if !found {
		return own
	}
	// Both have been copied once before, so this cannot fail.
	merged, _ := Values(own).Under(map[string]any{chartutil.GlobalKey: globals})
	return placeholders(merged)
}

// cover reports whether a location is at a placeholder, or in a list of them.
func (p placeholders) cover(location []string) bool {
	if len(location) == 0 {
		return false
	}
	value := p[location[0]]
	if inner, isMapping := value.(map[string]any); isMapping {
		return placeholders(inner).cover(location[1:])
	}
	return value != nil
}

// faultsBeside returns the innermost causes of a failure, less those that
// placeholders account for.
func (p placeholders) faultsBeside(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if p.cover(failure.InstanceLocation) {
		return nil
	}
	if len(failure.Causes) == 0 {
		return []*jsonschema.ValidationError{failure}
	}
	var faults []*jsonschema.ValidationError
	for _, cause := range failure.Causes {
		more := p.faultsBeside(cause)
		if len(more) == 0 && isChoice(failure.ErrorKind) {
			// The real values may meet this alternative.
			return nil
		}
		faults = append(faults, more...)
	}
	return faults
}

func isChoice(rule jsonschema.ErrorKind) bool {
	switch rule.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return true
	}
	return false
}
