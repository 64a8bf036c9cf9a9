package kustomize

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const patchHint = "Write it as an entry of a kustomization's patches, for the objects as the chart prints them."

// PatchChart applies a source's helm.patches to its chart's objects.
func PatchChart(
	ctx context.Context, manifests []object.Manifest, patches []spec.KustomizePatch, isReal bool,
) ([]object.Manifest, error) {
	return patchObjects(ctx, "helm.patches", manifests, patches, isReal)
}

// patchObjects applies the inline patches of a field. It runs no build,
// which would sort them, drop some, refuse repeated and nameless ones, and follow
// references. An object that no patch selects is returned as it came.
func patchObjects(
	ctx context.Context, field string, manifests []object.Manifest, patches []spec.KustomizePatch, isReal bool,
) ([]object.Manifest, error) {
	var task patchTask
	for i, patch := range patches {
		patch.Patch = strings.TrimSpace(patch.Patch)
		if err := limit.CheckYAML([]byte(patch.Patch)); err != nil {
			return nil, hint.With(fmt.Errorf("%s[%d]: %w", field, i, err), patchHint)
		}
		task.Patches = append(task.Patches, patch)
	}
	for _, manifest := range manifests {
		text := []byte(object.Canonical(manifest.Object))
		task.Objects = append(task.Objects, object.Document{Text: text, Origin: manifest.Origin})
	}
	patched, err := workers.Run(ctx, order{Patch: &task}, nil)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", field, err)
	case patched.IsTooLarge:
		return nil, fmt.Errorf("%s: %w", field,
			limit.Exceeded("the patched objects have more than %s", limit.MiB(limit.Output)))
	case patched.Failure != "":
		err = errors.New(patched.Failure)
	default:
		manifests, err = withChanges(manifests, patched.Documents)
		if err == nil {
			return manifests, nil
		}
	}
	step := field
	if patched.FailedPatch > 0 {
		step = fmt.Sprintf("%s[%d]", field, patched.FailedPatch-1)
	}
	if isReal {
		return nil, hint.With(errors.New(step+": a patch cannot be applied"), realHint)
	}
	return nil, hint.With(errors.New(step+": "+withoutContents(err.Error())), patchHint)
}

// withChanges puts the documents of a patchTask in the place of their objects.
func withChanges(originals []object.Manifest, documents [][]byte) ([]object.Manifest, error) {
	var manifests []object.Manifest
	for i, original := range originals {
		if len(documents[i]) == 0 {
			manifests = append(manifests, original)
			continue
		}
		found, err := object.Document{Text: documents[i], Origin: object.Origin{File: original.Origin.File}}.Manifests()
		if err != nil {
			return nil, err
		}
		for _, manifest := range found {
			removeBuildAnnotations(manifest.Unstructured, original.Unstructured)
			manifests = append(manifests, object.Manifest{Unstructured: manifest.Unstructured, Origin: original.Origin})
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
