package planfile

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// asPatch returns the tree of a gitops_patch. Its object is there before it and after it, so only fields come and go.
func asPatch(t report.Tree) report.Tree {
	t.Patch = true
	t.Destroys = false
	before := withBareObjects(t.Before, t.After)
	t.After = withBareObjects(t.After, t.Before)
	t.Before = before
	return t
}

// withBareObjects returns side with the identity of each object that only the other side has.
func withBareObjects(side, other map[string]string) map[string]string {
	completed := map[string]string{}
	for key, text := range other {
		bare := &unstructured.Unstructured{Object: map[string]any{}}
		for _, path := range field.Identity {
			if value, found := path.Get(report.ParseEntry(key, text).Object().Object); found {
				path.Set(bare.Object, value)
			}
		}
		completed[key] = object.Printable(bare.Object)
	}
	maps.Copy(completed, side)
	return completed
}
