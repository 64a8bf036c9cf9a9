package helm

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// checkRepeatable renders again, and fails if an object comes out differently:
// apply could then not do what the plan showed. A hook is made anew for each
// run, and so may differ.
func (r rendering) checkRepeatable(first []object.Manifest) error {
	r.advanceClock()
	second, err := r.execute()
	if err != nil {
		return err
	}
	return hint.With(firstDifference(withoutHooks(first), withoutHooks(second)),
		"Set that value explicitly in the chart's values, or have the chart use an existing Secret. "+
			"A template that makes random values, reads the clock, or leaves keys or values unsorted cannot give a true plan.")
}

// advanceClock moves the templates' now on by a year, a month, a day, an hour,
// a minute and a second. Two renders in one second would else print one time.
func (c *Chart) advanceClock() {
	const later = `(now | dateModify "9529h1m1s")`
	advanceWord := func(word []byte) []byte {
		if rest, found := bytes.CutPrefix(word, []byte("now")); found && (len(rest) == 0 || rest[0] == '.') {
			return append([]byte(later), rest...)
		}
		return word
	}
	// Aliases share their files, which must be changed only once.
	advanced := map[*chart.File]bool{}
	for _, template := range c.templates() {
		if !advanced[template] && bytes.Contains(template.Data, []byte("now")) {
			advanced[template] = true
			template.Data = action.ReplaceAllFunc(template.Data, func(code []byte) []byte {
				return actionWord.ReplaceAllFunc(code, advanceWord)
			})
		}
	}
}

func withoutHooks(manifests []object.Manifest) []object.Manifest {
	return slices.DeleteFunc(slices.Clone(manifests), func(manifest object.Manifest) bool {
		_, isHelmHook := annotation(manifest.Object, helmHookAnnotation)
		_, isArgoCDHook := annotation(manifest.Object, argoCDHookAnnotation)
		return isHelmHook || isArgoCDHook
	})
}

func firstDifference(first, second []object.Manifest) error {
	if len(first) < len(second) {
		first, second = second, first
	}
	for i, manifest := range first {
		if i == len(second) || manifest.Origin != second[i].Origin {
			return fmt.Errorf("%s: the chart does not render the same objects each time", manifest.Origin)
		}
		if manifest.GetName() != second[i].GetName() {
			return fmt.Errorf("%s: a %s renders differently each time, at metadata.name", manifest.Origin, manifest.GetKind())
		}
		if field, differs := differingField("", manifest.Object, second[i].Object); differs {
			return fmt.Errorf("%s: %s %s renders differently each time, at %s", manifest.Origin, manifest.GetKind(), manifest.GetName(), field)
		}
	}
	return nil
}

// differingField names no key that only one side has, since it may be generated.
func differingField(at string, a, b any) (string, bool) {
	if reflect.DeepEqual(a, b) {
		return "", false
	}
	switch a := a.(type) {
	case map[string]any:
		other, _ := b.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(a)) {
			if value, shared := other[key]; shared {
				if field, differs := differingField(fieldPath(at, key), a[key], value); differs {
					return field, true
				}
			}
		}
	case []any:
		other, _ := b.([]any)
		for i := range min(len(a), len(other)) {
			if field, differs := differingField(fmt.Sprintf("%s[%d]", at, i), a[i], other[i]); differs {
				return field, true
			}
		}
	}
	return at, true
}
