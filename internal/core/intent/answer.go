package intent

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
