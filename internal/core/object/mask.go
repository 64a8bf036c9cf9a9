package object

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Mask hides secret values and still shows which of them changed.
//
// A tag is a value's digest under the key. The first plan of a resource has no key that
// could reach its apply, so the zero Mask tags nothing. The values that were there when
// the key was made stay untagged, so that they do not show as changed. Any other is tagged.
type Mask struct {
	Key []byte `json:"key,omitempty"`
	// Initial holds the sorted digests of the untagged values. A value that only some clusters
	// had adds the digest of onlyInSome, and that of inCluster for each of those clusters.
	Initial []string `json:"initial,omitempty"`

	// names belong to one tree, and so are not stored with the mask.
	names HashedNames
}

// NewMask returns a mask with a fresh key. The secrets in the objects of each cluster, and
// the further values, are its initial ones: it shows them untagged, as the zero Mask does.
func NewMask(byCluster map[string][]*unstructured.Unstructured, values ...string) Mask {
	mask := Mask{Key: []byte(rand.Text())}
	// The clusters that have each value, by where it is.
	places := map[string]map[string][]string{}
	note := func(cluster, place, value string) {
		if places[place] == nil {
			places[place] = map[string][]string{}
		}
		places[place][value] = append(places[place][value], cluster)
	}
	for cluster, objs := range byCluster {
		var names HashedNames
		for _, obj := range objs {
			names = names.With(cluster, obj.Object, true)
		}
		for _, obj := range objs {
			visitMasked(obj, func(holder map[string]any, key string) {
				note(cluster, NameValue(obj, key, nil), NameValue(obj, key, holder[key]))
			})
			w := mask.Hiding(names).concealer(cluster, obj)
			w.replace = func(place, text string) string {
				note(cluster, place, place+text)
				return text
			}
			w.object(obj)
		}
	}
	for _, found := range places {
		for value, clusters := range found {
			values = append(values, value)
			// One cluster's password may be changed to another's, which must show.
			if len(found) > 1 {
				values = append(values, onlyInSome(value))
				for _, cluster := range clusters {
					values = append(values, inCluster(cluster, value))
				}
			}
		}
	}
	for _, value := range values {
		mask.Initial = append(mask.Initial, mask.Digest(value))
	}
	mask.Initial = slices.Compact(slices.Sorted(slices.Values(mask.Initial)))
	return mask
}

func onlyInSome(value string) string { return "in some clusters: " + value }

func inCluster(cluster, value string) string { return "in the cluster " + cluster + ": " + value }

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

// Tag returns the tag of a value, or "" for an initial value.
func (m Mask) Tag(value string) string {
	digest := m.Digest(value)
	if _, initial := slices.BinarySearch(m.Initial, digest); initial || m.Key == nil {
		return ""
	}
	return digest
}

func (m Mask) tagIn(cluster, value string) string {
	tag := m.Tag(value)
	if tag == "" && m.Key != nil && m.Tag(onlyInSome(value)) == "" {
		return m.Tag(inCluster(cluster, value))
	}
	return tag
}

// Apply masks, in place, a Secret's values and the checksums that are named after secrets. Stored digests depend on
// exactly what it masks. To print an object, use Conceal.
func (m Mask) Apply(cluster string, obj *unstructured.Unstructured) {
	visitMasked(obj, func(holder map[string]any, key string) {
		encoded, _ := holder[key].(string)
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		if wholeGenerated.Match(decoded) {
			holder[key] = string(decoded)
		} else {
			holder[key] = sensitiveWith(m.tagIn(cluster, NameValue(obj, key, holder[key])))
		}
	})
}

func sensitiveWith(tag string) string {
	if tag == "" {
		return Sensitive
	}
	return "(sensitive " + tag + ")"
}

var taggedSensitive = regexp.MustCompile(`^\(sensitive [0-9a-f]{16}\)$`)

// IsMasked reports whether text is NewValue, or one of those that Apply leaves in place of a value.
func IsMasked(text string) bool {
	isTagged := taggedSensitive.MatchString(text) || wholeGenerated.MatchString(text)
	return isTagged || text == Sensitive || text == NewValue
}

var (
	secretChecksumKey = regexp.MustCompile(`(?i)secret|passw|token|credential|auth|key|cert|tls`)
	checksum          = regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)
)

// metadataPaths lead to the metadata of an object, and of the pods of a workload.
var metadataPaths = [][]string{
	{"metadata"},
	{"spec", "template", "metadata"},
	{"spec", "jobTemplate", "spec", "template", "metadata"},
}

// visitMasked visits a Secret's values, and the checksums over Secrets by which charts roll
// their pods: a guessed password could be tested against a checksum.
func visitMasked(obj *unstructured.Unstructured, visit func(holder map[string]any, key string)) {
	VisitSecretValues(obj, visit)
	for _, metadata := range metadataPaths {
		annotations := Map(Map(obj.Object, metadata...), "annotations")
		for key, value := range annotations {
			if text, _ := value.(string); checksum.MatchString(text) && secretChecksumKey.MatchString(key) {
				visit(annotations, key)
			}
		}
	}
}
