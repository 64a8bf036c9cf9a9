// Package object holds what every stage needs to know about a Kubernetes
// object: how it is read, identified, written canonically and masked.
package object

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kinds that several stages treat specially.
var (
	Namespace        = schema.GroupKind{Kind: "Namespace"}
	Secret           = schema.GroupKind{Kind: "Secret"}
	PersistentVolume = schema.GroupKind{Kind: "PersistentVolume"}
	Claim            = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Job              = schema.GroupKind{Group: "batch", Kind: "Job"}
	CRD              = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// ID identifies an object within a cluster. The API version is no part of it.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// IDOf returns the identity of obj.
func IDOf(obj *unstructured.Unstructured) ID {
	kind := KindOf(obj)
	return ID{Group: kind.Group, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// KindOf returns the group and kind of obj.
func KindOf(obj *unstructured.Unstructured) schema.GroupKind {
	return obj.GroupVersionKind().GroupKind()
}

// GroupKind returns the group and kind of the object.
func (id ID) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: id.Group, Kind: id.Kind}
}

// String gives "<Kind>[.<group>] [<namespace>/]<name>".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.GroupKind().String() + " " + id.Name
	}
	return id.GroupKind().String() + " " + id.Namespace + "/" + id.Name
}

// Compare orders identities by kind, group, namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Group, other.Group),
		cmp.Compare(id.Namespace, other.Namespace),
		cmp.Compare(id.Name, other.Name),
	)
}
