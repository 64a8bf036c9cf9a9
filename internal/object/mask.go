package object

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Mask hides secret values and still shows which of them changed.
//
// The first plan of a resource has no key that could reach its apply, so the
// zero Mask gives no value a tag. Values that were there when the key was made stay
// without one; any other is tagged with its digest under the key.
type Mask struct {
	Key []byte `json:"key,omitempty"`
	// Initial holds the sorted digests of the values that have no tag.
	Initial []string `json:"initial,omitempty"`
}

// NewMask returns a mask with a fresh key that shows objs, and tags the other values, as the zero Mask does.
func NewMask(objs []*unstructured.Unstructured, values ...string) Mask {
	mask := Mask{Key: []byte(rand.Text())}
	for _, obj := range objs {
		visitMasked(obj, func(holder map[string]any, key string) { values = append(values, NameValue(obj, key, holder[key])) })
	}
	for _, value := range values {
		mask.Initial = append(mask.Initial, mask.Digest(value))
	}
	mask.Initial = slices.Compact(slices.Sorted(slices.Values(mask.Initial)))
	return mask
}

// NameValue joins a value with where it is, so that equal passwords do not look equal.
func NameValue(secret *unstructured.Unstructured, key string, value any) string {
	return Canonical([]any{secret.GetNamespace(), secret.GetName(), key, value})
}

// Digest returns a short digest of value under the mask's key.
func (m Mask) Digest(value string) string {
	mac := hmac.New(sha256.New, m.Key)
	mac.Write([]byte(value))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// Tag returns what tells value from the one before it, which is nothing for a first value.
func (m Mask) Tag(value string) string {
	digest := m.Digest(value)
	if _, initial := slices.BinarySearch(m.Initial, digest); initial || m.Key == nil {
		return ""
	}
	return digest
}

// Apply masks obj in place.
func (m Mask) Apply(obj *unstructured.Unstructured) {
	visitMasked(obj, func(holder map[string]any, key string) {
		encoded, _ := holder[key].(string)
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		if tag := m.Tag(NameValue(obj, key, holder[key])); wholeGenerated.Match(decoded) {
			holder[key] = string(decoded)
		} else if tag == "" {
			holder[key] = Sensitive
		} else {
			holder[key] = "(sensitive " + tag + ")"
		}
	})
}

var (
	secretChecksumKey = regexp.MustCompile(`(?i)secret|passw|token|credential|auth|key|cert|tls`)
	checksum          = regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)
)

// visitMasked also passes the checksums over Secrets by which charts roll their pods. A guess could be tested against one.
func visitMasked(obj *unstructured.Unstructured, visit func(holder map[string]any, key string)) {
	VisitSecretValues(obj, visit)
	for _, metadata := range [][]string{{"metadata"}, {"spec", "template", "metadata"}, {"spec", "jobTemplate", "spec", "template", "metadata"}} {
		annotations := Map(Map(obj.Object, metadata...), "annotations")
		for key, value := range annotations {
			if text, _ := value.(string); checksum.MatchString(text) && secretChecksumKey.MatchString(key) {
				visit(annotations, key)
			}
		}
	}
}

// VisitSecretValues passes each place in obj that holds the contents of a Secret.
func VisitSecretValues(obj *unstructured.Unstructured, visit func(holder map[string]any, key string)) {
	if KindOf(obj) != Secret {
		return
	}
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
