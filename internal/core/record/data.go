package record

import (
	"encoding/base64"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Data is what an object has to do with the data in claims.
type Data struct {
	// MakesClaims marks a StatefulSet with claim templates. No record lists those claims.
	MakesClaims bool `json:"makesClaims,omitempty"`
	// MountsForeignClaim marks a workload with a claim that the resource does not render, and so never deletes.
	MountsForeignClaim bool `json:"mountsForeignClaim,omitempty"`
	// HasPassword marks a Secret or a ConfigMap with a value that a chart has generated or looked up. No source and
	// no configuration has that value, and data may have been locked with it.
	HasPassword bool `json:"hasPassword,omitempty"`
	// HasInlinePassword marks an object of another kind, such as a workload, that has a generated value in its spec.
	HasInlinePassword bool `json:"hasInlinePassword,omitempty"`
	// OpensLeftData marks an object with a password once a prune has left data behind in its namespace.
	OpensLeftData bool `json:"opensLeftData,omitempty"`
}

var configMap = schema.GroupKind{Kind: "ConfigMap"}

// DataOf returns as much of an object's Data as its forms tell.
func DataOf(forms Forms) Data {
	kind := object.KindOf(forms.Object())
	if kind == object.Secret || kind == configMap {
		return Data{HasPassword: hasPassword(forms, kind == object.Secret)}
	}
	claimTemplates := object.Maps(object.Map(forms.Manifest, "spec")["volumeClaimTemplates"])
	return Data{
		MakesClaims:       kind == object.StatefulSet && len(claimTemplates) > 0,
		HasInlinePassword: hasGenerated(forms.Shown["spec"]),
	}
}

// podSpecPaths lead to the spec of a Pod, of a workload's pods and of a CronJob's.
var podSpecPaths = [][]string{
	{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"},
}

// MountsForeignClaim reports whether the pods of an object mount a claim that isOwn does not know.
func MountsForeignClaim(id object.ID, manifest map[string]any, isOwn func(object.ID) bool) bool {
	for _, path := range podSpecPaths {
		for _, volume := range object.Maps(object.Map(manifest, path...)["volumes"]) {
			name := object.String(volume, "persistentVolumeClaim", "claimName")
			claim := object.ID{Cluster: id.Cluster, Kind: object.Claim.Kind, Namespace: id.Namespace, Name: name}
			if name != "" && !isOwn(claim) {
				return true
			}
		}
	}
	return false
}

// hasGenerated does not look into metadata, where charts put random values to roll their pods.
func hasGenerated(shown any) bool {
	switch shown := shown.(type) {
	case map[string]any:
		for key, item := range shown {
			if key != "metadata" && hasGenerated(item) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(shown, hasGenerated)
	case string:
		return strings.Contains(shown, object.Generated)
	}
	return false
}

// DataOfShown is DataOf for an object of which only the plan's text is known. That does not show a transformed value,
// and tells a certificate only by the type of its Secret.
func DataOfShown(obj *unstructured.Unstructured) Data {
	data := DataOf(Forms{Manifest: obj.Object})
	kind := object.KindOf(obj)
	mayHavePassword := kind == configMap || kind == object.Secret && obj.Object["type"] != "kubernetes.io/tls"
	data.HasPassword = mayHavePassword && strings.Contains(object.Canonical(obj.Object["data"]), object.Generated)
	return data
}

// hasPassword does not count a certificate and its key, which can be generated again without loss.
func hasPassword(forms Forms, isSecret bool) bool {
	text := func(fields map[string]any, key string) string {
		value := object.String(fields, "data", key)
		if !isSecret {
			return value
		}
		decoded, _ := base64.StdEncoding.DecodeString(value)
		return string(decoded)
	}
	var hasCertificate, hasKey bool
	for key := range object.Map(forms.Manifest, "data") {
		real, shown := text(forms.Manifest, key), text(forms.AsShown(), key)
		isGenerated := strings.Contains(shown, object.Generated)
		// A template may transform a placeholder beyond recognition.
		mayBeGenerated := isSecret && !strings.Contains(shown, object.Sensitive)
		switch {
		case real == shown, !isGenerated && !mayBeGenerated:
		case strings.HasPrefix(real, "-----BEGIN CERTIFICATE-----"):
			hasCertificate = true
		case strings.HasPrefix(real, "-----BEGIN "):
			hasKey = true
		default:
			return true
		}
	}
	return hasKey && !hasCertificate
}

// CompleteData gives Data to the entries that an earlier version of the provider has stored without it.
func (r *Record) CompleteData() {
	entries := r.EntriesByID()
	isOwn := func(id object.ID) bool { return entries[id] != nil }
	for _, entry := range r.Entries {
		if entry.Data == (Data{}) && entry.Manifest != nil {
			entry.Data = DataOf(entry.Forms)
			entry.Data.MountsForeignClaim = entry.Role == Rendered && MountsForeignClaim(entry.ID, entry.Manifest, isOwn)
		}
	}
}
