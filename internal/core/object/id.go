// Package object holds what every stage needs to know about a Kubernetes
// object: how it is read, identified, written canonically and masked.
package object

import (
	"cmp"
	"fmt"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kinds that several stages treat specially.
var (
	Namespace        = schema.GroupKind{Kind: "Namespace"}
	Secret           = schema.GroupKind{Kind: "Secret"}
	PersistentVolume = schema.GroupKind{Kind: "PersistentVolume"}
	Claim            = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Pod              = schema.GroupKind{Kind: "Pod"}
	Job              = schema.GroupKind{Group: "batch", Kind: "Job"}
	StatefulSet      = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	CRD              = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// ID identifies an object. The API version is no part of it.
type ID struct {
	// Cluster is empty for the home cluster.
	Cluster   string `json:"cluster,omitempty"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// IDOf returns the identity of obj in a cluster.
func IDOf(cluster string, obj *unstructured.Unstructured) ID {
	kind := KindOf(obj)
	return ID{Cluster: cluster, Group: kind.Group, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// KindOf returns the group and kind of obj.
func KindOf(obj *unstructured.Unstructured) schema.GroupKind {
	return obj.GroupVersionKind().GroupKind()
}

// GroupKind returns the group and kind of the object.
func (id ID) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: id.Group, Kind: id.Kind}
}

// NamespaceID returns the identity of a cluster's Namespace.
func NamespaceID(cluster, name string) ID {
	return ID{Cluster: cluster, Kind: Namespace.Kind, Name: name}
}

// Key is the object's key in a rendered map, as a member of the application at path.
func (id ID) Key(path string) string {
	if id.Cluster != "" {
		path += "@" + id.Cluster
	}
	// Terraform would normalise it anyway, and it would then no longer match.
	return norm.NFC.String(path + ": " + id.local())
}

// String gives "<Kind>[.<group>] [<namespace>/]<name>", and the cluster unless it is home.
func (id ID) String() string {
	if id.Cluster != "" {
		return id.local() + " on " + id.Cluster
	}
	return id.local()
}

func (id ID) local() string {
	if id.Namespace == "" {
		return id.GroupKind().String() + " " + id.Name
	}
	return id.GroupKind().String() + " " + id.Namespace + "/" + id.Name
}

// Compare orders identities by cluster, kind, group, namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		cmp.Compare(id.Cluster, other.Cluster),
		cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Group, other.Group),
		cmp.Compare(id.Namespace, other.Namespace),
		cmp.Compare(id.Name, other.Name),
	)
}

// UnusedKey numbers a key that a rendered map has already.
func UnusedKey(entries map[string]string, key string) string {
	unused := key
	for number := 2; entries[unused] != ""; number++ {
		unused = fmt.Sprintf("%s (%d)", key, number)
	}
	return unused
}
