package plugin

import (
	"maps"
	"reflect"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// differences names the objects that two runs do not have alike, each with the first field that differs.
// It has no value, and no name that only one run has, so that it is the same every time.
func differences(first, second []object.Manifest) (names []string) {
	before, after := byName(first), byName(second)
	hasOtherObjects := len(before) != len(after)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		switch {
		case after[name] == nil:
			hasOtherObjects = true
		case !reflect.DeepEqual(before[name], after[name]):
			names = append(names, name+" at "+firstDifference(before[name], after[name]))
		}
	}
	if hasOtherObjects {
		names = append(names, "which objects there are")
	}
	return names
}

func byName(manifests []object.Manifest) map[string]map[string]any {
	named := map[string]map[string]any{}
	for _, manifest := range manifests {
		named[object.IDOf("", manifest.Unstructured).String()] = manifest.Object
	}
	return named
}

func firstDifference(a, b map[string]any) string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	for _, key := range keys {
		if reflect.DeepEqual(a[key], b[key]) {
			continue
		}
		if inA, inB := object.Map(a, key), object.Map(b, key); inA != nil && inB != nil {
			return "." + key + firstDifference(inA, inB)
		}
		return "." + key
	}
	return ""
}
