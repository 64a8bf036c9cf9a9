package intent

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestWhichFieldsMayComeFromAnotherVersion(t *testing.T) {
	for name, c := range map[string]struct {
		version string
		answer  *unstructured.Unstructured
		want    string
	}{
		"the same version": {"v1", serviceWith("a: 1, b: 1"), "[]"},
		"another version":  {"v0", serviceWith("a: 1, b: 1"), "[.spec.b]"},
		"another's field":  {"v0", heldBy(serviceWith("a: 1, b: 1"), "operator", "Update", "b"), "[]"},
	} {
		previous := serviceWith("a: 1, formerB: 1")
		previous.SetAPIVersion(c.version)
		update := NewUpdate(previous.Object, serviceWith("a: 1"), c.answer)
		if got := fmt.Sprint(update.Converted(c.answer)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
