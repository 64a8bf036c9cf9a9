package object

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ErrNoKind marks a document that is valid YAML but no Kubernetes object.
var ErrNoKind = errors.New("the document has no kind")

// Manifest is an object as a source states it.
type Manifest struct {
	*unstructured.Unstructured
	Origin Origin
	// Templated reports that a chart may have rendered it.
	Templated bool
	// LacksSecrets reports that it was rendered without the key of an encrypted file, or without a vault.
	// Where the live object has another value, that may be the secret.
	LacksSecrets bool
}

// Decode returns the objects of a YAML or JSON stream.
func Decode(file string, data []byte) ([]Manifest, error) {
	text, err := ReadText(file, data)
	if err != nil {
		return nil, err
	}
	var manifests []Manifest
	for _, document := range Split(file, text) {
		found, err := document.Manifests()
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, found...)
	}
	return manifests, nil
}

// Manifests returns the document's object, or the items of its list.
func (d Document) Manifests() ([]Manifest, error) {
	value, err := d.Value()
	if err != nil {
		return nil, err
	}
	return FromValue(value, d.Start())
}

// FromValue returns the object that value is. As in Argo CD, any object with a
// top-level items array is unwrapped once.
func FromValue(value any, origin Origin) ([]Manifest, error) {
	fields, isMap := value.(map[string]any)
	if value == nil || (isMap && len(fields) == 0) {
		return nil, nil
	}
	outer, err := newManifest(value, origin)
	if err != nil {
		return nil, err
	}
	items, hasItems := outer.Object["items"]
	hasOwnContent := outer.Object["spec"] != nil || outer.Object["status"] != nil
	isEmptyList := hasItems && items == nil && !hasOwnContent
	if isEmptyList {
		return nil, nil
	}
	list, isList := items.([]any)
	if !isList {
		return []Manifest{outer}, nil
	}
	manifests := make([]Manifest, len(list))
	for i, item := range list {
		if manifests[i], err = newManifest(item, origin); err != nil {
			return nil, err
		}
	}
	return manifests, nil
}

func newManifest(value any, origin Origin) (Manifest, error) {
	fields, _ := value.(map[string]any)
	obj := &unstructured.Unstructured{Object: fields}
	if obj.GetKind() == "" {
		return Manifest{}, hint.With(fmt.Errorf("%s: %w", origin, ErrNoKind),
			"Every document must be a Kubernetes object, with apiVersion, kind and metadata.name.")
	}
	return Manifest{Unstructured: obj, Origin: origin}, nil
}

var serverFields = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
	"deletionGracePeriodSeconds", "managedFields", "selfLink",
}

// StripServerFields removes, in place, the metadata that only the server writes.
// Manifests that were exported from a cluster have it.
func StripServerFields(obj *unstructured.Unstructured) {
	metadata := Map(obj.Object, "metadata")
	for _, name := range serverFields {
		delete(metadata, name)
	}
}

// WithoutServerState returns a copy of obj without its status and the metadata that only the server writes.
func WithoutServerState(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	StripServerFields(obj)
	delete(obj.Object, "status")
	return obj
}
