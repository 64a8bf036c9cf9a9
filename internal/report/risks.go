package report

import (
	"cmp"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/risk"
)

// Risk is something that a reviewer must not miss. Its Text continues a sentence that starts with its Subject.
type Risk struct {
	Rule risk.Rule
	Item
	// Change is nil for a risk in a chart or in its values.
	Change *Change
}

// findRisks applies the rules to what the report shows. dropped are Input.DroppedValues.
func findRisks(r *Report, dropped []Item) (risks []Risk) {
	changes := r.Changes()
	objects := make([]risk.Object, len(changes))
	for i, c := range changes {
		objects[i] = risk.Object{
			ID: c.ID, Application: c.Application.Label, Before: c.Before, After: c.After,
			IsUpdated: c.isUpdate(), KubeVersion: c.Application.kubeVersion,
		}
	}
	isFound := map[Item]bool{}
	for _, finding := range risk.InObjects(objects) {
		c := changes[finding.Index]
		// Several applications may have one object.
		if item := (Item{c.ID.String(), finding.Text}); !isFound[item] {
			isFound[item] = true
			risks = append(risks, Risk{finding.Rule, item, c})
		}
	}
	for _, item := range dropped {
		risks = append(risks, Risk{Rule: risk.DroppedValue, Item: item})
	}
	addMajor := func(subject, before, after string, c *Change) {
		if risk.IsMajor(before, after) {
			text := "goes to another major version: " + Short(before) + " to " + Short(after)
			risks = append(risks, Risk{risk.MajorVersion, Item{subject, text}, c})
		}
	}
	for _, revision := range r.Revisions {
		if revision.Chart != "" {
			addMajor("chart "+revision.Chart, revision.Before, revision.After, nil)
		}
	}
	for _, image := range r.Images {
		// The versions of two programs say nothing of each other.
		if repository := image.After.Repository(); path.Base(image.Before.Repository()) == path.Base(repository) {
			addMajor("image "+repository, image.Before.Version(), image.After.Version(), image.Changes[0])
		}
	}
	return risks
}

// isUpdate reports whether the object is written over a known one. A patch states too little of that.
func (c *Change) isUpdate() bool {
	isHook := object.IsHook(&unstructured.Unstructured{Object: c.After})
	isCreatedAgain := isHook || c.Is(Recreated)
	return c.Before != nil && !isCreatedAgain && c.Application.Kind != kindPatch
}

// keepObjects gives a change the object as the apply finds it and as it leaves it, if both are known. old is the entry
// of from that e continues. Either may be nil.
func keepObjects(change *Change, from *pair, old, e *Entry) {
	if old != nil && change.Drift != nil && !from.LeavesDrift {
		old = cmp.Or(from.live.bySlot[old.slotAt(old.Path)], old)
	}
	isDigest := func(e *Entry) bool { return e != nil && object.IsDigest(e.Text) }
	if !isDigest(old) && !isDigest(e) {
		before, after := from.masked(old, e)
		change.Before, change.After = before.Object, after.Object
	}
}
