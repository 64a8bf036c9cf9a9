// Package unknown has the stand-ins for Helm parameters that have no value before the apply, and says where in an
// object one may end up. render/trace follows them through a chart.
package unknown

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// mark is part of every stand-in. Any and Text are plain YAML and valid base64, so that they fit wherever a text does.
const mark = "notyetknown7c1f9"

// The stand-ins.
const (
	// Any stands for a value of any type, or for null.
	Any = mark + "0any"
	// Text stands for a text, which may be empty, or for a list of texts.
	Text = mark + "0txt"
	// Masked stands for the placeholder of a sensitive text that is not empty. Only its tag is unknown.
	Masked = object.Sensitive + "-" + mark
)

// In reports whether some of a text is unknown.
func In(text string) bool { return strings.Contains(text, mark) }

// IsWhole reports whether a text is nothing but a stand-in, so that even its type is unknown.
func IsWhole(text string) bool { return text == Any || text == Text }

// IsMasked reports whether a text has stand-ins, and all of them are Masked.
func IsMasked(text string) bool {
	return In(text) && strings.Count(text, mark) == strings.Count(text, Masked)
}

// Encoded returns the stand-in for an encoding or a hash of a text that has one.
func Encoded(text string) string {
	if IsMasked(text) {
		return Masked
	}
	return Text
}

// Replace returns a text with something else in the place of each stand-in.
func Replace(text, replacement string) string {
	return strings.NewReplacer(Any, replacement, Text, replacement, Masked, replacement).Replace(text)
}

// InValue reports whether some of a value that was decoded from JSON is unknown.
func InValue(value any) bool { return In(object.Canonical(value)) }

// InObject is InValue for an object, which may be a Secret with encoded data.
func InObject(fields map[string]any) bool {
	found := InValue(fields)
	object.VisitSecretValues(&unstructured.Unstructured{Object: fields}, func(holder map[string]any, key string) {
		encoded, _ := holder[key].(string)
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		found = found || In(string(decoded))
	})
	return found
}

// CheckContained returns an error unless what is unknown of a rendered document can change only that one object.
// The error is the rest of a sentence that starts with "an unknown value".
func CheckContained(document any) error {
	fields, _ := document.(map[string]any)
	if !InValue(fields) || fields["items"] != nil {
		return errors.New("is printed outside the fields of an object")
	}
	obj := &unstructured.Unstructured{Object: fields}
	identity := obj.GetAPIVersion() + obj.GetKind() + obj.GetNamespace() + obj.GetName() + obj.GetGenerateName()
	switch {
	case In(identity) || hasUnknownKey(fields):
		return errors.New("is part of a name")
	case hasUnknownDirective(obj):
		return errors.New("decides how an object is applied")
	case bringsMore(obj):
		return errors.New("is part of an object that brings applications, clusters or kinds")
	}
	return nil
}

func hasUnknownKey(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			if In(key) || hasUnknownKey(item) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, hasUnknownKey)
	}
	return false
}

// hasUnknownDirective looks at the labels and annotations that make an object a hook, skip it, or register a cluster.
func hasUnknownDirective(obj *unstructured.Unstructured) bool {
	metadata := object.Map(obj.Object, "metadata")
	for _, name := range []string{"labels", "annotations"} {
		if text, isText := metadata[name].(string); isText && In(text) {
			return true
		}
		for key, value := range object.Map(metadata, name) {
			isDirective := strings.HasPrefix(key, "helm.sh/hook") || strings.HasPrefix(key, "argocd.argoproj.io/")
			if isDirective && InValue(value) {
				return true
			}
		}
	}
	return false
}

// bringsMore reports whether the unknown part of an object may bear on the rest of its tree.
func bringsMore(obj *unstructured.Unstructured) bool {
	kind := object.KindOf(obj)
	if kind == object.CRD {
		return InValue(obj.Object["spec"])
	}
	return spec.IsNodeKind(kind) || object.String(obj.Object, "metadata", "labels", spec.SecretTypeLabel) != ""
}
