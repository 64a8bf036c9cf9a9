package kustomize

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// patchable is an object, with the library's form of it.
type patchable struct {
	object.Manifest
	resource *resource.Resource
	patched  bool
}

// PatchChart applies inline patches to a chart's objects. It runs no build,
// which would sort them, drop some, refuse repeated and nameless ones, and follow
// references. An object that no patch selects is returned as it came.
func PatchChart(ctx context.Context, manifests []object.Manifest, patches []spec.KustomizePatch, isReal bool) ([]object.Manifest, error) {
	var result []object.Manifest
	step := "helm.patches"
	err := withSchema(ctx, false, func() (err error) {
		objects := patchablesOf(manifests)
		for i, patch := range patches {
			step = fmt.Sprintf("helm.patches[%d]", i)
			if objects, err = applyPatch(patchOf(patch), objects); err != nil {
				return err
			}
		}
		step = "helm.patches"
		result, err = manifestsOf(objects)
		return err
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && isReal:
		return nil, hint.With(errors.New(step+": a patch cannot be applied"), realHint)
	case err != nil:
		return nil, hint.With(errors.New(step+": "+withoutContents(err.Error())),
			"Write it as an entry of a kustomization's patches, for the objects as the chart prints them.")
	}
	return result, nil
}

func patchablesOf(manifests []object.Manifest) []*patchable {
	objects := make([]*patchable, len(manifests))
	for i, manifest := range manifests {
		objects[i] = &patchable{Manifest: manifest, resource: &resource.Resource{RNode: *kyaml.NewRNode(nodeOf(manifest.Object))}}
	}
	return objects
}

func manifestsOf(objects []*patchable) ([]object.Manifest, error) {
	var manifests []object.Manifest
	for _, o := range objects {
		if !o.patched {
			manifests = append(manifests, o.Manifest)
			continue
		}
		text, err := o.resource.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.Origin, err)
		}
		found, err := object.Document{Text: text, Origin: object.Origin{File: o.Origin.File}}.Manifests()
		if err != nil {
			return nil, err
		}
		for _, manifest := range found {
			removeBuildAnnotations(manifest.Unstructured, o.Unstructured)
			manifests = append(manifests, object.Manifest{Unstructured: manifest.Unstructured, Origin: o.Origin})
		}
	}
	return manifests, nil
}

// removeBuildAnnotations leaves no trace of the notes that the library keeps in an object.
func removeBuildAnnotations(patched, original *unstructured.Unstructured) {
	metadata := object.Map(patched.Object, "metadata")
	annotations := object.Map(metadata, "annotations")
	for _, name := range resource.BuildAnnotations {
		delete(annotations, name)
	}
	if len(annotations) > 0 || metadata == nil {
		return
	}
	delete(metadata, "annotations")
	before := object.Map(original.Object, "metadata")
	if empty, had := before["annotations"]; had && len(object.Map(before, "annotations")) == 0 {
		metadata["annotations"] = empty
	}
}
