// Package standalone writes for the resources that have no record, since Terraform's state is enough: a patch, and
// one Secret that is a resource of its own, such as a cluster's or a Helm source's.
//
// The private values of such a Secret are sent when their version changes or they have drifted, and
// state holds nothing of them but digests under a key.
package standalone

import (
	"encoding/base64"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Secret is what a resource's configuration says of its Secret.
type Secret struct {
	// Owner is the id in the Secret's mark, and Path starts its key in the rendered map.
	Owner, Path string

	Namespace, Name     string
	Labels, Annotations map[string]string
	// Public values are shown, and Private ones never.
	Public, Private map[string]string
	// Version stands for the private values in what is shown.
	Version string
	// InState reports that the private values are not write-only, so that Terraform itself shows their change.
	InState bool
	// Companion is an object that refers to the Secret, such as a HelmRepository, or nil.
	Companion map[string]any
	// Logins are further Secrets, with this one's login in the forms that a controller needs.
	Logins []Secret
	// Type is empty for an opaque Secret.
	Type corev1.SecretType
}

// ID returns the identity of the Secret.
func (s Secret) ID() object.ID {
	return object.ID{Kind: object.Secret.Kind, Namespace: s.Namespace, Name: s.Name}
}

// Object returns the Secret as it is sent.
func (s Secret) Object() *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion("v1")
	obj.SetKind(object.Secret.Kind)
	obj.SetNamespace(s.Namespace)
	obj.SetName(s.Name)
	if len(s.Labels) > 0 {
		obj.SetLabels(s.Labels)
	}
	if len(s.Annotations) > 0 {
		obj.SetAnnotations(s.Annotations)
	}
	data := map[string]any{}
	for _, values := range []map[string]string{s.Public, s.Private} {
		for key, value := range values {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
	}
	obj.Object["data"] = data
	if s.Type != "" {
		obj.Object["type"] = string(s.Type)
	}
	return obj
}

// Shown returns the Secret for the plan: public values in clear, and private ones as a mask.
func (s Secret) Shown() map[string]any {
	shown := s.Object().Object
	data := object.Map(shown, "data")
	for key, value := range s.Public {
		data[key] = value
	}
	for key := range s.Private {
		data[key] = object.Sensitive
		if s.Version != "" {
			data[key] = "(sensitive, version " + s.Version + ")"
		}
	}
	return shown
}

// Rendered returns the resource's rendered map.
func (s Secret) Rendered() map[string]string {
	rendered := map[string]string{s.ID().Key(s.Path): object.Printable(s.Shown())}
	if s.Companion != nil {
		rendered[Companion{Manifest: s.Companion}.id().Key(s.Path)] = object.Printable(s.Companion)
	}
	for _, login := range s.Logins {
		maps.Copy(rendered, login.Rendered())
	}
	return rendered
}
