package acceptance

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/jsonpath"
)

// These helpers read and change the cluster in this process. They take references, which targets describes.

const (
	theRecord = "secret/gitops.@NAME@ --namespace=gitops-system"
	image     = ".spec.template.spec.containers[0].image"
)

// list fails if an object that the reference names is missing.
func (w *workspace) list(reference string) []unstructured.Unstructured {
	w.t.Helper()
	var all []unstructured.Unstructured
	for _, target := range w.targets(reference) {
		objects, err := target.read()
		w.must(err)
		all = append(all, objects...)
	}
	return all
}

// existing is like list, and skips missing objects.
func (w *workspace) existing(reference string) []unstructured.Unstructured {
	w.t.Helper()
	var all []unstructured.Unstructured
	for _, target := range w.targets(reference) {
		objects, err := target.read()
		if !apierrors.IsNotFound(err) {
			w.must(err)
		}
		all = append(all, objects...)
	}
	return all
}

// get returns a field of an object such as deployment/web. As with kubectl, several objects are under .items.
func (w *workspace) get(reference, path string) string {
	w.t.Helper()
	objects := w.list(reference)
	if targets := w.targets(reference); len(targets) == 1 && targets[0].name != "" {
		return w.field(objects[0].Object, path)
	}
	items := []any{}
	for _, obj := range objects {
		items = append(items, obj.Object)
	}
	return w.field(map[string]any{"items": items}, path)
}

// field takes a JSONPath without its outer braces. A missing field is empty.
func (w *workspace) field(obj map[string]any, path string) string {
	w.t.Helper()
	parsed := jsonpath.New("field").AllowMissingKeys(true)
	w.must(parsed.Parse("{" + w.expand(path) + "}"))
	var text strings.Builder
	w.must(parsed.Execute(&text, obj))
	return strings.TrimSpace(text.String())
}

func (w *workspace) names(reference string) string {
	w.t.Helper()
	return w.get(reference, ".items[*].metadata.name")
}

func (w *workspace) uid(reference string) string {
	w.t.Helper()
	return w.get(reference, ".metadata.uid")
}

// has fails unless all the objects exist and none is being deleted.
func (w *workspace) has(references ...string) {
	w.t.Helper()
	for _, reference := range references {
		objects := w.list(reference)
		if len(objects) == 0 {
			w.t.Fatalf("there are no %s", reference)
		}
		for _, obj := range objects {
			if obj.GetDeletionTimestamp() != nil {
				w.t.Fatalf("%s is being deleted", reference)
			}
		}
	}
}

func (w *workspace) lacks(references ...string) {
	w.t.Helper()
	for _, reference := range references {
		if found := w.existing(reference); len(found) > 0 {
			w.t.Fatalf("%s %s exists", found[0].GetKind(), found[0].GetName())
		}
	}
}

// awaitAll waits until the reference names at least one object, and all its objects pass.
func (w *workspace) awaitAll(reference, what string, passes func(obj *unstructured.Unstructured) bool) {
	w.t.Helper()
	w.waitUntil(w.expand(reference)+" "+what, func() bool {
		objects := w.existing(reference)
		fails := func(obj unstructured.Unstructured) bool { return !passes(&obj) }
		return len(objects) > 0 && !slices.ContainsFunc(objects, fails)
	})
}

func (w *workspace) awaitCreated(reference string) {
	w.t.Helper()
	w.awaitAll(reference, "exists", func(*unstructured.Unstructured) bool { return true })
}

func (w *workspace) awaitField(reference, path, want string) {
	w.t.Helper()
	w.awaitAll(reference, "has "+want+" in "+path, func(obj *unstructured.Unstructured) bool {
		return w.field(obj.Object, path) == want
	})
}

// awaitCondition does not count a status that describes an earlier generation.
func (w *workspace) awaitCondition(reference, condition string) {
	w.t.Helper()
	w.awaitAll(reference, "is "+condition, func(obj *unstructured.Unstructured) bool {
		observed, isStated, _ := unstructured.NestedInt64(obj.Object, "status", "observedGeneration")
		if isStated && observed < obj.GetGeneration() {
			return false
		}
		// A new CRD has null in place of its conditions, which JSONPath cannot filter.
		conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
		return slices.ContainsFunc(conditions, func(item any) bool {
			return item.(fields)["type"] == condition && item.(fields)["status"] == "True"
		})
	})
}

func (w *workspace) awaitGone(reference string) {
	w.t.Helper()
	w.waitUntil(w.expand(reference)+" has gone", func() bool { return len(w.existing(reference)) == 0 })
}

// The writes have the field managers of kubectl, by which the provider tells a person from a controller.

// create returns the object as the server has stored it.
func (w *workspace) create(obj *unstructured.Unstructured) *unstructured.Unstructured {
	w.t.Helper()
	kind := obj.GroupVersionKind()
	client := w.targets(kind.GroupKind().String() + " --namespace=" + obj.GetNamespace())[0].client
	created, err := client.Create(context.Background(), obj, metav1.CreateOptions{FieldManager: "kubectl-create"})
	w.must(err)
	return created
}

func (w *workspace) createNamespace(name string) {
	w.t.Helper()
	w.create(&unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": "Namespace", "metadata": fields{"name": w.expand(name)},
	}})
}

// patch is kubectl patch --type=merge.
func (w *workspace) patch(reference, patch string, subresource ...string) {
	w.t.Helper()
	options := metav1.PatchOptions{FieldManager: "kubectl-patch"}
	for _, target := range w.targets(reference) {
		body := []byte(w.expand(patch))
		_, err := target.client.Patch(context.Background(), target.name, types.MergePatchType, body, options, subresource...)
		w.must(err)
	}
}

// deleteRecord ends a test. Every create reads all the records of its control namespace, so those that
// finished tests have left would slow down all later ones.
func (w *workspace) deleteRecord() {
	record := w.on(home).targets(theRecord)[0]
	// Many tests have no record by now.
	_ = record.client.Delete(context.Background(), record.name, metav1.DeleteOptions{})
}

// delete is kubectl delete: it waits for the objects, and not for what they own.
func (w *workspace) delete(reference string) {
	w.t.Helper()
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for _, target := range w.targets(reference) {
		w.must(target.client.Delete(context.Background(), target.name, options))
	}
	w.awaitGone(reference)
}
