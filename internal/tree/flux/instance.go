package flux

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// instanceSpec is the part of a FluxInstance that says what Flux applies. The rest installs Flux itself.
type instanceSpec struct {
	Sync *struct {
		Name string `json:"name"`
		Kind string `json:"kind"`
		URL  string `json:"url"`
		Ref  string `json:"ref"`
		Path string `json:"path"`
	} `json:"sync"`
	Kustomize struct {
		Patches []spec.KustomizePatch `json:"patches"`
	} `json:"kustomize"`
}

func (r *resolution) instance() error {
	fields, err := specOf[instanceSpec](r.manifest)
	if err == nil && fields.Sync != nil {
		r.build.Objects, r.build.Patches = fields.syncObjects(r.id.Namespace, r.manifest.Origin)
	}
	return err
}

// syncObjects returns the source and the Kustomization of a sync, and the patches that may reach them.
func (s instanceSpec) syncObjects(namespace string, origin object.Origin) ([]object.Manifest, []spec.KustomizePatch) {
	sync := s.Sync
	from := reference{Kind: cmp.Or(sync.Kind, spec.GitRepository.Kind), Name: cmp.Or(sync.Name, namespace)}
	ref := map[string]any{"name": sync.Ref}
	if from.Kind == spec.OCIRepository.Kind {
		ref = map[string]any{"tag": sync.Ref}
	}
	sourceKind := spec.GitRepository.GroupVersion().WithKind(from.Kind)
	objects := []object.Manifest{
		newManifest(sourceKind, namespace, from.Name, origin, map[string]any{"url": sync.URL, "ref": ref}),
		newKustomization(namespace, from.Name, origin, from, sync.Path),
	}
	return objects, s.patchesFor(sourceKind.GroupKind(), spec.Kustomization.GroupKind())
}

// patchesFor leaves out the patches without a target that name another kind, such as a controller's Deployment.
// Kustomize refuses such a patch if it lacks the object, whereas a target may select nothing.
func (s instanceSpec) patchesFor(kinds ...schema.GroupKind) (patches []spec.KustomizePatch) {
	for _, patch := range s.Kustomize.Patches {
		if patch.Target != nil {
			patches = append(patches, patch)
			continue
		}
		for _, document := range object.Split("", []byte(patch.Patch)) {
			value, err := document.Value()
			fields, _ := value.(map[string]any)
			kind := object.KindOf(&unstructured.Unstructured{Object: fields})
			isEmpty := err == nil && value == nil
			// A document without a kind stays, so that Kustomize reports it.
			isForOthers := kind.Kind != "" && !slices.Contains(kinds, kind)
			if !isEmpty && !isForOthers {
				patches = append(patches, spec.KustomizePatch{Patch: string(document.Text), Options: patch.Options})
			}
		}
	}
	return patches
}

func newKustomization(namespace, name string, origin object.Origin, from reference, path string) object.Manifest {
	return newManifest(spec.Kustomization, namespace, name, origin, map[string]any{
		"path": path, "prune": true, "sourceRef": map[string]any{"kind": from.Kind, "name": from.Name},
	})
}

func newManifest(
	kind schema.GroupVersionKind, namespace, name string, origin object.Origin, fields map[string]any,
) object.Manifest {
	obj := &unstructured.Unstructured{Object: map[string]any{"spec": fields}}
	obj.SetGroupVersionKind(kind)
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return object.Manifest{Unstructured: obj, Origin: origin}
}
