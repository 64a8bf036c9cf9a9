package report

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// maskRest masks what a rendered map should have masked, since a report is published.
func maskRest(before, after *unstructured.Unstructured) {
	isMasked := func(value any) bool {
		text, _ := value.(string)
		return object.IsMasked(text)
	}
	old := map[string]string{}
	// The state of an earlier provider version has credentials and hashes in clear.
	object.ReplaceConcealed(before, func(place, text string) string {
		old[place] = text
		return object.Sensitive
	})
	object.ReplaceConcealed(after, func(place, text string) string {
		if old[place] == "" || old[place] == text {
			return object.Sensitive
		}
		return object.NewValue
	})
	object.VisitSecretValues(before, func(holder map[string]any, key string) {
		old[key] = object.Canonical(holder[key])
		if !isMasked(holder[key]) {
			holder[key] = object.Sensitive
		}
	})
	object.VisitSecretValues(after, func(holder map[string]any, key string) {
		switch {
		case isMasked(holder[key]):
		case old[key] == "" || old[key] == object.Canonical(holder[key]):
			holder[key] = object.Sensitive
		default:
			holder[key] = object.NewValue
		}
	})
}
