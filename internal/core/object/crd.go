package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Definition is the API that a CustomResourceDefinition adds.
type Definition struct {
	Kind       schema.GroupKind
	Versions   []string
	Namespaced bool
}

// DefinitionOf returns what obj defines, if it is a CRD.
func DefinitionOf(obj *unstructured.Unstructured) (Definition, bool) {
	if KindOf(obj) != CRD {
		return Definition{}, false
	}
	spec := Map(obj.Object, "spec")
	kind := schema.GroupKind{Group: String(spec, "group"), Kind: String(spec, "names", "kind")}
	return Definition{Kind: kind, Versions: servedVersions(spec), Namespaced: spec["scope"] != "Cluster"}, true
}

// servedVersions reads the spec of a CRD, or of one of Crossplane's definitions.
func servedVersions(spec map[string]any) (names []string) {
	for _, version := range Maps(spec["versions"]) {
		if version["served"] == true {
			names = append(names, String(version, "name"))
		}
	}
	return names
}

// APIVersions lists the definition as Helm's capabilities do.
func (d Definition) APIVersions() []string {
	var names []string
	for _, version := range d.Versions {
		groupVersion := d.Kind.Group + "/" + version
		names = append(names, groupVersion, groupVersion+"/"+d.Kind.Kind)
	}
	return names
}

// FoldSchemas replaces, in place, each schema of a CRD with its digest.
func FoldSchemas(obj *unstructured.Unstructured) {
	if KindOf(obj) != CRD {
		return
	}
	for _, version := range Maps(Map(obj.Object, "spec")["versions"]) {
		if holder := Map(version, "schema"); holder["openAPIV3Schema"] != nil {
			holder["openAPIV3Schema"] = Digest(holder["openAPIV3Schema"])
		}
	}
}

// Serves reports whether the definition adds kind in that version.
func (d Definition) Serves(kind schema.GroupVersionKind) bool {
	return d.Kind == kind.GroupKind() && slices.Contains(d.Versions, kind.Version)
}
