package object

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	constraintTemplate  = schema.GroupKind{Group: "templates.gatekeeper.sh", Kind: "ConstraintTemplate"}
	compositeDefinition = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}
)

// ImpliedDefinitions returns the CRDs that Gatekeeper or Crossplane makes of obj, a little after it is applied.
func ImpliedDefinitions(obj *unstructured.Unstructured) []Definition {
	switch KindOf(obj) {
	case constraintTemplate:
		kind := String(obj.Object, "spec", "crd", "spec", "names", "kind")
		return []Definition{{
			Kind: schema.GroupKind{Group: "constraints.gatekeeper.sh", Kind: kind}, Versions: []string{"v1alpha1", "v1beta1"},
		}}
	case compositeDefinition:
		return compositeDefinitions(obj)
	}
	return nil
}

func compositeDefinitions(xrd *unstructured.Unstructured) []Definition {
	spec := Map(xrd.Object, "spec")
	composite := Definition{
		Kind:     schema.GroupKind{Group: String(spec, "group"), Kind: String(spec, "names", "kind")},
		Versions: servedVersions(spec),
	}
	isNamespacedByDefault := xrd.GroupVersionKind().Version != "v1"
	composite.Namespaced = spec["scope"] == "Namespaced" || spec["scope"] == nil && isNamespacedByDefault

	claim := Definition{Kind: composite.Kind, Versions: composite.Versions, Namespaced: true}
	claim.Kind.Kind = String(spec, "claimNames", "kind")
	if claim.Kind.Kind == "" {
		return []Definition{composite}
	}
	return []Definition{composite, claim}
}
