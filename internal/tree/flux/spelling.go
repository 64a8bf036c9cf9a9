package flux

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/spelling"
)

// fieldSet has the fields of a map, each with its own. It is nil for a value that is not looked into.
type fieldSet map[string]fieldSet

// moreFields is the key of a fieldSet that lacks some of the real fields.
const moreFields = "..."

//go:embed fields.yaml
var fieldsYAML []byte

// specFields returns the fields of each kind's spec, by kind and group.
var specFields = sync.OnceValue(func() (kinds fieldSet) {
	if err := yaml.Unmarshal(fieldsYAML, &kinds); err != nil {
		panic(err)
	}
	return kinds
})

// Misspellings returns a sentence for each field that one of Flux's objects should not have, or one for its kind.
// A render passes over those, and without a cluster nothing else would refuse them.
func Misspellings(manifest object.Manifest) (sentences []string) {
	kind := object.KindOf(manifest.Unstructured)
	if !strings.Contains(kind.Group, "fluxcd") {
		return nil
	}
	var faults []string
	if fields, isKnown := specFields()[kind.String()]; isKnown {
		faults = fields.faultsIn("spec", manifest.Object["spec"])
	} else {
		faults = faultsOfKind(kind)
	}
	for _, fault := range faults {
		sentences = append(sentences, fmt.Sprintf("%s: %s %s: %s", manifest.Origin, kind.Kind, manifest.GetName(), fault))
	}
	return sentences
}

// faultsOfKind finds none in a kind that is unlike those that a render reads, such as an Alert.
func faultsOfKind(kind schema.GroupKind) []string {
	groups := map[string]string{}
	for name := range specFields() {
		known := schema.ParseGroupKind(name)
		groups[known.Kind] = known.Group
	}
	meant := spelling.Meant(slices.Sorted(maps.Keys(groups)), kind.Kind)
	if meant == "" {
		return nil
	}
	return []string{fmt.Sprintf("Flux 2.9 has no kind %s, so nothing is rendered from the object. "+
		"Write the kind %s, of the group %s.", kind, meant, groups[meant])}
}

// faultsIn returns a sentence for each key below a path that is no field.
func (set fieldSet) faultsIn(path string, value any) (faults []string) {
	if set == nil {
		return nil
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			faults = append(faults, set.faultsIn(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case map[string]any:
		_, isPartial := set[moreFields]
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if inner, isField := set[key]; isField {
				faults = append(faults, inner.faultsIn(path+"."+key, value[key])...)
				continue
			}
			fault := fmt.Sprintf("Flux 2.9 has no field %s.%s, so the render ignores it.", path, key)
			if meant := spelling.Meant(slices.Sorted(maps.Keys(set)), key); meant != "" {
				faults = append(faults, fault+" Write "+meant+".")
			} else if !isPartial {
				faults = append(faults, fault+" Check its name and its indentation.")
			}
		}
	}
	return faults
}
