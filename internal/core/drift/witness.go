package drift

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Witness returns the baseline of an object that a controller has applied, as live. shown is the manifest
// with placeholders. Where the controller has made its own value for one, the field is not compared.
func Witness(manifest, shown map[string]any, live *unstructured.Unstructured) *Baseline {
	held := field.Set{}
	for _, m := range managersOf(live) {
		if m.Subresource != "status" && m.APIVersion == live.GetAPIVersion() {
			for _, path := range m.fields.Leaves() {
				held.Add(path)
			}
		}
	}
	// Whoever applies stringData holds that, and not the data that it becomes.
	for key := range object.Map(live.Object, "data") {
		held.Add(field.Names("data", key))
	}
	baseline := &Baseline{Fields: within(held, manifest)}
	for _, path := range baseline.Fields.Leaves() {
		real, _ := path.Get(manifest)
		placeholder, _ := path.Get(shown)
		if found, _ := path.Get(live.Object); !reflect.DeepEqual(real, placeholder) && !reflect.DeepEqual(real, found) {
			baseline.Fields.Cut(path)
		}
	}
	baseline.accept(manifest, live)
	return baseline
}
