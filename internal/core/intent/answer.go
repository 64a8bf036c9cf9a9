package intent

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Unmoved returns the fields that the request changes or drops, and that have their old values in the server's
// answer. That is right where a fresh create would have those values too, as a default or from admission.
func (u Update) Unmoved(answer *unstructured.Unstructured) []field.Path {
	if !u.hasServerLogic() {
		return nil
	}
	holders := drift.HoldersOf(answer)
	var paths []field.Path
	for _, path := range u.changes(nil, holders.Ours) {
		_, isOthers := holders.Others.At(path)
		sent := valueAt(u.Request, path)
		isAsSent := object.SameButForZeros(valueAt(answer, path), sent)
		// A blank field that comes or goes, as a template's null does, asks for nothing new.
		isChanged := !object.SameButForZeros(valueAt(u.Previous, path), sent)
		if isOthers || isAsSent || isAllocated(answer, path) {
			continue
		}
		if isChanged && path.IsSameIn(answer.Object, u.Live.Object) {
			paths = append(paths, path)
		}
	}
	return paths
}

// changes returns the innermost fields below parent in which the request differs from the previous manifest.
// held are the provider's fields at parent.
func (u Update) changes(parent field.Path, held field.Set) []field.Path {
	var paths []field.Path
	for _, step := range stepsInto(held, valueAt(u.Previous, parent), valueAt(u.Request, parent)) {
		path := parent.Child(step)
		// Controllers and the owner mark share an object's metadata, and an apply does not write its status.
		isShared := len(path) == 1 && slices.Contains(field.Names("metadata", "status"), step)
		if isShared || path.IsSameIn(u.Previous.Object, u.Request.Object) {
			continue
		}
		below := u.changes(path, held[step])
		if len(below) == 0 {
			paths = append(paths, path)
		}
		paths = append(paths, below...)
	}
	return paths
}

var service = schema.GroupKind{Kind: "Service"}

// Allocations returns the fields in which a Service has an address or a node port of the cluster's.
// Only one object can have each, and a create that does not choose one may get any.
func Allocations(obj *unstructured.Unstructured) []field.Path {
	if object.KindOf(obj) != service {
		return nil
	}
	paths := []field.Path{
		field.Names("spec", "clusterIP"), field.Names("spec", "clusterIPs"), field.Names("spec", "healthCheckNodePort"),
	}
	ports, _ := object.Map(obj.Object, "spec")["ports"].([]any)
	for i := range ports {
		paths = append(paths, field.Names("spec", "ports").Child(field.Index(i)).Child(field.Name("nodePort")))
	}
	return slices.DeleteFunc(paths, func(path field.Path) bool {
		value := valueAt(obj, path)
		return isHeadless(value) || object.WithoutZeros(value) == nil
	})
}

func isHeadless(address any) bool {
	return address == corev1.ClusterIPNone || reflect.DeepEqual(address, []any{corev1.ClusterIPNone})
}

// StillHeadless returns those of paths that keep the Service obj headless. It takes no dry run to tell that a create
// would not have them, since None is never a default.
func StillHeadless(paths []field.Path, obj *unstructured.Unstructured) []field.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(path field.Path) bool {
		return !isHeadless(valueAt(obj, path)) || !strings.HasPrefix(path.String(), ".spec.clusterIP")
	})
}

func isAllocated(obj *unstructured.Unstructured, path field.Path) bool {
	return slices.ContainsFunc(Allocations(obj), func(allocation field.Path) bool {
		return allocation.Last() == path.Last()
	})
}

// SharedAllocation returns an address or a node port that both objects have, or nil.
func SharedAllocation(a, b *unstructured.Unstructured) any {
	taken := allocated(b)
	for _, value := range allocated(a) {
		if slices.Contains(taken, value) {
			return value
		}
	}
	return nil
}

func allocated(obj *unstructured.Unstructured) []any {
	var values []any
	for _, path := range Allocations(obj) {
		if list, isList := valueAt(obj, path).([]any); isList {
			values = append(values, list...)
		} else {
			values = append(values, valueAt(obj, path))
		}
	}
	return values
}
