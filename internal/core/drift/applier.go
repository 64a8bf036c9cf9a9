package drift

import (
	"encoding/base64"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Overwritten returns the fields of a manifest that someone has changed since a controller applied it. It needs no
// baseline: whoever changes a field takes it from the field manager applier. So a field that the applier still holds
// is never drift, whatever the server or a webhook has made of it. Nor is one whose value is a placeholder.
func Overwritten(
	applier string, manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules,
) ([]Change, error) {
	held, applied := field.Set{}, field.Set{}
	for _, m := range managersOf(live) {
		if m.Subresource == "status" || m.APIVersion != live.GetAPIVersion() {
			continue
		}
		held.Merge(m.fields)
		if m.Manager == applier {
			applied.Merge(m.fields)
		}
	}
	changes, err := (&Baseline{Fields: within(held, manifest)}).Compare(manifest, live, rules)
	return slices.DeleteFunc(changes, func(change Change) bool {
		_, isApplied := applied.At(change.Path)
		isTaken := change.Verb == Changed && change.Manager != "" && !isApplied
		return !isTaken || hasPlaceholderAt(manifest, change.Path)
	}), err
}

// Erased returns the labels, annotations, keys of data and named items of a manifest that live lacks. No manager holds
// what is gone, and the server itself drops other fields, so only these are sure to have been removed.
func Erased(manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules) ([]Change, error) {
	baseline := &Baseline{Fields: field.Set{}}
	baseline.Fields.AddAll(nil, manifest)
	changes, err := baseline.Compare(manifest, live, rules)
	return slices.DeleteFunc(changes, func(change Change) bool {
		if change.Verb != Removed || len(change.Path) < 2 || object.HoldsPlaceholder(change.Path.String()) {
			return true
		}
		parent, _ := change.Path.Parent().Last().FieldName()
		return !change.Path.Last().IsItem() && !slices.Contains([]string{"labels", "annotations", "data"}, parent)
	}), err
}

// hasPlaceholderAt also finds a placeholder in base64, as a Secret's data has it.
func hasPlaceholderAt(manifest map[string]any, path field.Path) bool {
	value, _ := path.Get(manifest)
	text, _ := value.(string)
	decoded, _ := base64.StdEncoding.DecodeString(text)
	return object.HoldsPlaceholder(object.Canonical(value)) || object.HoldsPlaceholder(string(decoded))
}
