package drift

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Witness returns the baseline of an object that a controller has applied, taken from the live object.
// shown is the manifest with placeholders. Where the controller has generated its own value for a
// placeholder, or may have filled in a secret that the manifest lacks, the field is not compared,
// and so is never shown.
func Witness(manifest, shown map[string]any, lacksSecrets bool, live *unstructured.Unstructured) *Baseline {
	held := field.Set{}
	for _, m := range managersOf(live) {
		if m.Subresource != "status" && m.APIVersion == live.GetAPIVersion() {
			for _, path := range m.fields.Leaves() {
				held.Add(path)
			}
		}
	}
	// Whoever applies stringData holds stringData, and not the data that the server makes of it.
	for key := range object.Map(live.Object, "data") {
		held.Add(field.Names("data", key))
	}
	baseline := &Baseline{Fields: within(held, manifest)}
	ofVault := object.VaultPlaceholdersOf(manifest)
	for _, path := range baseline.Fields.Leaves() {
		planned, _ := path.Get(manifest)
		placeholder, _ := path.Get(shown)
		found, _ := path.Get(live.Object)
		mayBeFilledIn := lacksSecrets || ofVault.AreIn(planned) || object.HoldsPlaceholder(object.Canonical(planned))
		isHidden := mayBeFilledIn || !reflect.DeepEqual(planned, placeholder)
		if isHidden && !reflect.DeepEqual(planned, found) {
			baseline.Fields.Cut(path)
		}
	}
	baseline.accept(manifest, live)
	return baseline
}
