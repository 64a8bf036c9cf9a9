package intent

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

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
