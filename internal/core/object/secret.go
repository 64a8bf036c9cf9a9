package object

import (
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// VisitSecretValues passes each place in obj that holds the contents of a Secret.
func VisitSecretValues(obj *unstructured.Unstructured, visit func(holder map[string]any, key string)) {
	if !isMeantAsSecret(obj) {
		return
	}
	// A typo or a wrong indentation puts values under unknown fields. The server refuses
	// those, but only after the plan has shown them.
	visitUnknown(obj.Object, secretFields, visit)
	visitUnknown(Map(obj.Object, "metadata"), metadataFields, visit)
	for _, name := range []string{"data", "stringData"} {
		values, _ := obj.Object[name].(map[string]any)
		for key := range values {
			visit(values, key)
		}
	}
	// An exported Secret carries a copy of itself here.
	annotations := Map(obj.Object, "metadata", "annotations")
	if _, found := annotations[corev1.LastAppliedConfigAnnotation]; found {
		visit(annotations, corev1.LastAppliedConfigAnnotation)
	}
}

var (
	secretFields   = []string{"apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"}
	metadataFields = slices.Concat(serverFields,
		[]string{"name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"})
)

func visitUnknown(holder map[string]any, known []string, visit func(holder map[string]any, key string)) {
	for key, value := range holder {
		if value != nil && !slices.Contains(known, key) {
			visit(holder, key)
		}
	}
}

// isMeantAsSecret is also true of a Secret with a typo in its apiVersion or kind, which only a cluster would refuse.
func isMeantAsSecret(obj *unstructured.Unstructured) bool {
	kind := KindOf(obj)
	hasData := obj.Object["data"] != nil || obj.Object["stringData"] != nil
	if hasData && obj.GetAPIVersion() == "v1" && kind.Kind != "ConfigMap" {
		return true
	}
	// The group of a custom resource has a dot.
	return kind.Kind == Secret.Kind && (!strings.Contains(kind.Group, ".") || IsBuiltIn(kind.Group))
}

// ContentsOf returns the decoded values of obj, if it is a Secret.
func ContentsOf(obj *unstructured.Unstructured) []string {
	var contents []string
	VisitSecretValues(obj, func(holder map[string]any, key string) {
		text, _ := holder[key].(string)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		contents = append(contents, text)
	})
	return contents
}
