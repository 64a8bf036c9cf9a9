package flux

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

var (
	externalSecretKind = schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}
	sealedSecretKind   = schema.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}
	referableKinds     = []schema.GroupKind{
		configMapKind, object.Secret, externalSecretKind, sealedSecretKind,
		generatorKind, providerKind, spec.Kustomization.GroupKind(),
	}
)

// Index holds the objects of a tree that Flux's objects may refer to. The zero Index is empty.
type Index struct{ objects map[object.ID]object.Manifest }

// Add notes an object, unless the index has one of its identity. namespace is for an object that names none.
func (x *Index) Add(cluster, namespace string, manifest object.Manifest) {
	id := object.IDOf(cluster, manifest.Unstructured)
	if id.Group != spec.GitRepository.Group && !slices.Contains(referableKinds, id.GroupKind()) {
		return
	}
	id.Namespace = cmp.Or(id.Namespace, namespace)
	if id.GroupKind() == externalSecretKind {
		// References name the Secret that it makes.
		id.Name = cmp.Or(object.String(manifest.Object, "spec", "target", "name"), id.Name)
	}
	if x.objects == nil {
		x.objects = map[object.ID]object.Manifest{}
	}
	if _, isTaken := x.objects[id]; !isTaken {
		x.objects[id] = manifest
	}
}

// Update takes in the objects of a later pass over the tree, and reports whether any is new or has changed. It drops
// none, or an object that waits for what it has itself applied would come and go.
func (x *Index) Update(later Index) (hasChanged bool) {
	if x.objects == nil {
		x.objects = map[object.ID]object.Manifest{}
	}
	for id, manifest := range later.objects {
		earlier, isKnown := x.objects[id]
		hasChanged = hasChanged || !isKnown || !reflect.DeepEqual(earlier.Object, manifest.Object)
		x.objects[id] = manifest
	}
	return hasChanged
}

// Find returns the object of an identity.
func (x *Index) Find(id object.ID) (object.Manifest, bool) {
	manifest, found := x.objects[id]
	return manifest, found
}

// list returns the objects of a kind in a namespace, by name.
func (x *Index) list(cluster string, kind schema.GroupKind, namespace string) (manifests []object.Manifest) {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(x.objects)), func(id object.ID) bool {
		return id.Cluster != cluster || id.GroupKind() != kind || id.Namespace != namespace
	})
	slices.SortFunc(ids, object.ID.Compare)
	for _, id := range ids {
		manifests = append(manifests, x.objects[id])
	}
	return manifests
}
