package drift

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
)

// Request returns what to send for manifest when live exists: ignored fields keep
// their live values, and vacant fields that a controller has filled are left out.
func Request(manifest, live *unstructured.Unstructured, rules ignore.Rules) (*unstructured.Unstructured, error) {
	request := manifest.DeepCopy()
	managed := Managed(manifest.Object, live)
	if len(rules) > 0 {
		from := live.DeepCopy()
		object.StripServerFields(from)
		delete(from.Object, "status")
		if err := rules.Preserve(request.Object, from.Object, managed); err != nil {
			return nil, err
		}
		// A value that was copied must not overwrite a newer one.
		request.SetResourceVersion(live.GetResourceVersion())
	}
	for name, paths := range managed {
		for _, path := range paths {
			if sent, _ := path.Get(request.Object); !isPerson(name) && isVacant(path.Last(), sent) {
				path.Remove(request.Object)
			}
		}
	}
	return request, nil
}

// Reclaim returns managedFields for live in which the fields that an apply of
// request must be able to remove are ours, or nil if there are none.
//
// Server-side apply removes only what its own manager held. Taking the fields over
// first lets one write replace, say, a probe that was edited to another type, where
// removing and applying in two writes would pass through an invalid object.
func Reclaim(request, live *unstructured.Unstructured, changes []Change) []metav1.ManagedFieldsEntry {
	paths := leftOverDefaults(request, live)
	for _, change := range changes {
		if _, sent := change.Path.Get(request.Object); isPerson(change.Manager) && (change.Verb == Added || !sent) {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	all := managersOf(live)
	if !slices.ContainsFunc(all, manager.isOurs) {
		all = append(all, manager{fields: field.Set{}, ManagedFieldsEntry: metav1.ManagedFieldsEntry{
			Manager: owner.FieldManager, Operation: metav1.ManagedFieldsOperationApply,
			APIVersion: live.GetAPIVersion(), FieldsType: "FieldsV1",
		}})
	}
	ours := all.ours()
	for _, path := range paths {
		ours.Add(path)
		for _, m := range all {
			if m.isOurs() {
				continue
			}
			for _, member := range m.fields.Cut(path) {
				ours.Add(member)
			}
		}
	}
	var entries []metav1.ManagedFieldsEntry
	for _, m := range all {
		if !m.fields.IsLeaf() {
			m.FieldsV1 = metav1.NewFieldsV1(object.Canonical(m.fields))
			entries = append(entries, m.ManagedFieldsEntry)
		}
	}
	return entries
}

// leftOverDefaults finds the rollingUpdate block that the server defaulted, and
// then refuses to keep once the workload's strategy is of another type.
func leftOverDefaults(request, live *unstructured.Unstructured) []field.Path {
	if object.KindOf(request).Group != "apps" {
		return nil
	}
	var paths []field.Path
	for _, name := range []string{"strategy", "updateStrategy"} {
		strategy := object.Map(request.Object, "spec", name)
		path := field.Names("spec", name, "rollingUpdate")
		_, isLive := path.Get(live.Object)
		if isLive && strategy["type"] != nil && strategy["type"] != "RollingUpdate" && strategy["rollingUpdate"] == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
