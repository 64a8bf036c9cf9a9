// Package sample writes the objects and record entries of table tests in few words.
package sample

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Object returns the object of a YAML text, or nil for an empty text. It panics if the text is no mapping.
func Object(text string) *unstructured.Unstructured {
	if text == "" {
		return nil
	}
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &obj.Object); err != nil {
		panic(err)
	}
	return obj
}

// ID returns the identity that prints as "<Kind>[.<group>] [<namespace>/]<name>".
func ID(text string) object.ID {
	kindText, name, _ := strings.Cut(text, " ")
	kind := schema.ParseGroupKind(kindText)
	id := object.ID{Group: kind.Group, Kind: kind.Kind, Name: name}
	if namespace, name, isNamespaced := strings.Cut(name, "/"); isNamespaced {
		id.Namespace, id.Name = namespace, name
	}
	return id
}

// Item returns the item of an ID, in version v1, that the applications at paths render.
func Item(id string, paths ...string) record.Item {
	item := record.Item{ID: ID(id), Paths: paths}
	item.APIVersion = schema.GroupVersion{Group: item.Group, Version: "v1"}.String()
	return item
}

// Entry returns an entry for Item whose manifest has nothing but its identity.
func Entry(id string, paths ...string) *record.Entry {
	item := Item(id, paths...)
	manifest := &unstructured.Unstructured{}
	manifest.SetGroupVersionKind(item.GroupVersionKind())
	manifest.SetNamespace(item.Namespace)
	manifest.SetName(item.Name)
	return &record.Entry{Item: item, Forms: record.Forms{Manifest: manifest.Object}}
}

// With returns value after a change.
func With[T any](value *T, change func(*T)) *T {
	change(value)
	return value
}
