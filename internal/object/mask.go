package object

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const masked = "(sensitive)"

// Mask hides the contents of Secrets and still shows which of them changed.
//
// The first plan of a resource has no key that could reach its apply, so the
// zero Mask gives every value one constant text. Values that were there when the
// key was made keep that text; any other gets a digest under the key.
type Mask struct {
	Key []byte `json:"key,omitempty"`
	// Initial holds the sorted digests of the values that keep the constant text.
	Initial []string `json:"initial,omitempty"`
}

// NewMask returns a mask with a fresh key that shows objs as the zero Mask does.
func NewMask(objs []*unstructured.Unstructured) Mask {
	mask := Mask{Key: []byte(rand.Text())}
	for _, obj := range objs {
		visitSecretValues(obj, func(holder map[string]any, key string) {
			mask.Initial = append(mask.Initial, mask.digest(obj, key, holder[key]))
		})
	}
	slices.Sort(mask.Initial)
	return mask
}

// Apply masks obj in place.
func (m Mask) Apply(obj *unstructured.Unstructured) {
	visitSecretValues(obj, func(holder map[string]any, key string) {
		digest := m.digest(obj, key, holder[key])
		if _, initial := slices.BinarySearch(m.Initial, digest); initial || m.Key == nil {
			holder[key] = masked
		} else {
			holder[key] = "(sensitive " + digest + ")"
		}
	})
}

// The Secret's name and the key take part, so that equal passwords do not look equal.
func (m Mask) digest(obj *unstructured.Unstructured, key string, value any) string {
	return m.Digest([]any{obj.GetNamespace(), obj.GetName(), key, value})
}

// Digest returns a short digest of value under the mask's key.
func (m Mask) Digest(value any) string {
	mac := hmac.New(sha256.New, m.Key)
	mac.Write([]byte(Canonical(value)))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

func visitSecretValues(obj *unstructured.Unstructured, visit func(holder map[string]any, key string)) {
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

// Redact removes the contents of obj, if it is a Secret, from a message about it.
// Admission policies are free to repeat what they refuse.
func Redact(message string, obj *unstructured.Unstructured) string {
	var contents []string
	visitSecretValues(obj, func(holder map[string]any, key string) {
		encoded, _ := holder[key].(string)
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		quoted := strconv.Quote(string(decoded))
		contents = append(contents, encoded, string(decoded), quoted[1:len(quoted)-1])
	})
	slices.SortFunc(contents, func(a, b string) int { return len(b) - len(a) })
	var replacements []string
	for _, content := range contents {
		// Anything shorter occurs in every sentence, and replacing it would give it away.
		if len(content) >= 4 {
			replacements = append(replacements, content, masked)
		}
	}
	return strings.NewReplacer(replacements...).Replace(message)
}
