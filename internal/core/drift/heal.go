package drift

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// Request returns what to send for manifest when live exists: ignored fields keep
// their live values, and vacant fields that a controller has filled are left out.
func Request(manifest, live *unstructured.Unstructured, rules ignore.Rules) (*unstructured.Unstructured, error) {
	request := manifest.DeepCopy()
	managed := Managed(manifest.Object, live)
	if len(rules) > 0 {
		from := object.WithoutServerState(live)
		if err := rules.Preserve(request.Object, from.Object, managed); err != nil {
			return nil, err
		}
		// A value that was copied must not overwrite a newer one.
		request.SetResourceVersion(live.GetResourceVersion())
	}
	for name, paths := range managed {
		for _, path := range paths {
			sent, _ := path.Get(request.Object)
			value, _ := path.Get(live.Object)
			isFilled := isVacant(path.Last(), sent) && !field.IsEmpty(value)
			if isFilled && !owner.IsPerson(name) {
				path.Remove(request.Object)
			}
		}
	}
	return request, nil
}

// Reclaim returns managedFields for live in which the provider alone holds the fields that an apply of
// request must remove. It returns nil if there are no such fields. They are the fields of the last apply
// (sent, of lastManifest) that request lacks, and the fields that people have added (among changes).
//
// Server-side apply removes only what no other manager holds. Taking the fields over
// first also lets one write replace, say, a probe that was edited to another type, where
// removing and applying in two writes would pass through an invalid object.
func Reclaim(
	request, live *unstructured.Unstructured, sent field.Set, lastManifest map[string]any, changes []Change,
) []metav1.ManagedFieldsEntry {
	all := managersOf(live)
	paths := slices.Concat(formerMarks(request, live), formerAggregation(request, live))
	for _, change := range changes {
		// A request has an addition that it spares.
		if change.Verb == Added && !change.Path.IsSameIn(request.Object, live.Object) {
			paths = append(paths, change.Path)
		}
	}
	for _, path := range leaving(nil, sent, request.Object) {
		was, _ := path.Get(lastManifest)
		value, _ := path.Get(live.Object)
		holder := all.holder(path)
		// An empty field is a value, as emptyDir is, unless it has only made room for the values of others.
		wasEmpty := isEmptyMap(was) || isVacant(path.Last(), was)
		isFilled := wasEmpty && !field.IsEmpty(value) && holder != owner.FieldManager
		// Leaving replicas out is how a manifest hands them to an autoscaler.
		if holder != "" && !isFilled && !slices.Equal(path, replicasPath) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return all.takeOver(paths, live.GetAPIVersion())
}

// takeOver moves paths into the provider's entry, in place, and returns the entries that still hold a field.
func (all managers) takeOver(paths []field.Path, apiVersion string) []metav1.ManagedFieldsEntry {
	if !slices.ContainsFunc(all, manager.isOurs) {
		all = append(all, manager{fields: field.Set{}, ManagedFieldsEntry: metav1.ManagedFieldsEntry{
			Manager: owner.FieldManager, Operation: metav1.ManagedFieldsOperationApply,
			APIVersion: apiVersion, FieldsType: "FieldsV1",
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
			entries = append(entries, m.entry())
		}
	}
	return entries
}

// leaving returns the topmost fields that were sent and that request lacks. Labels,
// annotations and top-level maps are shared with others, and leave key by key.
func leaving(parent field.Path, sent field.Set, request any) []field.Path {
	var paths []field.Path
	for _, step := range sent.Steps() {
		path := parent.Child(step)
		now, _ := step.In(request)
		isShared := len(path) == 1 || slices.Contains(field.Names("metadata", "labels", "annotations"), step)
		if now != nil || isShared && !sent[step].IsLeaf() {
			paths = append(paths, leaving(path, sent[step], now)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

// formerMarks finds, on an object that is being adopted from Argo CD, the annotation by which Argo CD
// would prune the object, and the copy of the manifest, which for a Secret would keep old passwords.
func formerMarks(request, live *unstructured.Unstructured) []field.Path {
	annotations := live.GetAnnotations()
	if owner.Of(live) != "" || annotations[owner.ArgoTrackingKey] == "" {
		return nil
	}
	var paths []field.Path
	for _, key := range []string{owner.ArgoTrackingKey, corev1.LastAppliedConfigAnnotation} {
		if annotations[key] != "" && request.GetAnnotations()[key] == "" {
			paths = append(paths, field.Names("metadata", "annotations", key))
		}
	}
	return paths
}

// formerAggregation finds the rules of a ClusterRole that request ceases to aggregate. The controller that has filled
// them in would never take them away, so the role would keep its rights.
func formerAggregation(request, live *unstructured.Unstructured) []field.Path {
	const rule = "aggregationRule"
	_, wasSent := managersOf(live).ours().At(field.Names(rule))
	isRole := live.GroupVersionKind().Group == rbacv1.GroupName
	if !isRole || !wasSent || request.Object[rule] != nil {
		return nil
	}
	return []field.Path{field.Names("rules")}
}
