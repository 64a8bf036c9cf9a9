// Package intent tells where an update would leave something else than a fresh create of the same manifest.
//
// Server-side apply changes only the fields that a manifest states or has stated. It keeps the defaults that the
// server has derived from the previous manifest, and the server itself puts some old values back. Which those are
// depends on the kind and on the server's version, so the server is asked, in dry runs. This package decides
// when to ask, and what the answers mean.
package intent

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Update is one apply over a live object.
type Update struct {
	// Previous is what the provider had asked for until now, and Request what to send.
	Previous, Request *unstructured.Unstructured
	// Live is the object before the apply.
	Live *unstructured.Unstructured

	holders drift.Holders
	// changesVersion reports that the last apply had another API version.
	changesVersion bool
	// applied is the manifest of that apply, in its own version.
	applied map[string]any
}

// NewUpdate returns the update of live by request. applied is the manifest of the last recorded apply, or nil.
// What the provider holds in live beyond that manifest counts as asked for: a write that went unrecorded
// has left it, or it was taken over to be removed.
func NewUpdate(applied map[string]any, request, live *unstructured.Unstructured) Update {
	previous := &unstructured.Unstructured{Object: applied}
	if previous.GetAPIVersion() != request.GetAPIVersion() {
		previous = request
	}
	u := Update{Previous: previous.DeepCopy(), Request: request, Live: live, holders: drift.HoldersOf(live)}
	u.applied = applied
	u.changesVersion = applied != nil && applied["apiVersion"] != request.GetAPIVersion()
	for _, path := range u.holders.Ours.Leaves() {
		_, isStated := path.Get(u.Previous.Object)
		if value, isLive := path.Get(live.Object); isLive && !isStated {
			path.Set(u.Previous.Object, value)
		}
	}
	if u.hasServerLogic() {
		// A null would keep the map's defaults, as Remnants says. In a built-in kind it means the same as no field.
		u.Request = Without(request, u.nullsOverMaps(nil, live))
	}
	return u
}

// hasServerLogic reports whether the server derives or keeps values in objects of this kind. A custom resource has
// only the constant defaults of its schema. The names of CRDs and APIServices decide their defaults, and never change.
func (u Update) hasServerLogic() bool {
	group := object.KindOf(u.Request).Group
	return object.IsBuiltIn(group) && group != object.CRD.Group && group != "apiregistration.k8s.io"
}

// stepsInto returns the steps to the fields of the maps among values, and to the list items that held has.
// Only managedFields tell by which keys the server knows an item.
func stepsInto(held field.Set, values ...any) []field.Step {
	steps := slices.DeleteFunc(held.Steps(), func(step field.Step) bool { return !step.IsItem() })
	for _, value := range values {
		fields, _ := value.(map[string]any)
		steps = append(steps, field.Names(slices.Collect(maps.Keys(fields))...)...)
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// valueAt returns nil for a field that is null or missing.
func valueAt(obj *unstructured.Unstructured, path field.Path) any {
	value, _ := path.Get(obj.Object)
	return value
}

// Differing returns those of paths at which two objects have different values.
func Differing(paths []field.Path, a, b *unstructured.Unstructured) []field.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(path field.Path) bool { return path.IsSameIn(a.Object, b.Object) })
}

// With returns a copy of obj that has the values of source at paths, where source has any.
func With(obj, source *unstructured.Unstructured, paths []field.Path) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	for _, path := range paths {
		if value, found := path.Get(source.Object); found {
			path.Set(obj.Object, value)
		}
	}
	return obj
}

// Without returns a copy of obj that lacks paths.
func Without(obj *unstructured.Unstructured, paths []field.Path) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	for _, path := range paths {
		path.Remove(obj.Object)
	}
	return obj
}
