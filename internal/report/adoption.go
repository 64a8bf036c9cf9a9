package report

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// adoption returns the change of an object that the plan shows as new, and that exists.
func (c *comparison) adoption(id object.ID, overwrites []adopt.Overwrite) *Change {
	if len(overwrites) == 0 {
		return &Change{ID: id, Action: Adopted, Note: "it exists, and no field changes"}
	}
	change := &Change{ID: id, Action: Changed, Note: "it exists, and is adopted", Overwrites: len(overwrites)}
	for _, o := range overwrites {
		if object.Canonical(o.Old) == object.Canonical(o.New) {
			// Two values that differ only in what is masked.
			o.New = object.NewValue
		}
		lines := diff.Objects(withOneField(o.Field, o.Old), withOneField(o.Field, o.New), c.diffOptions())
		isBlankHeading := func(l diff.Line) bool { return l.Op == '@' && l.Text == "" }
		change.Diff = append(change.Diff, slices.DeleteFunc(lines, isBlankHeading)...)
	}
	return change
}

func withOneField(name string, value any) *unstructured.Unstructured {
	if value == nil {
		return &unstructured.Unstructured{}
	}
	return &unstructured.Unstructured{Object: map[string]any{strings.TrimPrefix(name, "."): value}}
}
