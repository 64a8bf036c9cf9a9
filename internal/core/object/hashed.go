package object

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
)

// HashedName is a name whose hash is masked only because of what its object holds. A reference to that object cannot
// tell so, and has to be given the name.
type HashedName struct {
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	credential.Stem
}

// HashedNames are those of one tree, sorted.
type HashedNames []HashedName

// With returns the names and an object's, if the hash in that could confirm a guess at a masked value. That holds for
// a ConfigMap of Kustomize with such a value, and for a workload that a template has named after a checksum.
func (names HashedNames) With(cluster string, manifest map[string]any, isTemplated bool) HashedNames {
	obj := &unstructured.Unstructured{Object: manifest}
	stem, isHashed := credential.StemOfGenerated(obj.GetName())
	switch {
	case isHashed && obj.GetKind() == "ConfigMap":
		isHashed = hasConcealed(obj)
	case isTemplated:
		stem, isHashed = stemOfWorkload(obj)
	default:
		return names
	}
	if !isHashed {
		return names
	}
	return names.And(HashedNames{{Cluster: cluster, Namespace: obj.GetNamespace(), Stem: stem}})
}

// And returns the names of both.
func (names HashedNames) And(others HashedNames) HashedNames {
	all := slices.Concat(names, others)
	slices.SortFunc(all, func(a, b HashedName) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Text, b.Text), cmp.Compare(a.Digits, b.Digits))
	})
	return slices.Compact(all)
}

// Redact masks the hashes of the names in a message.
func (names HashedNames) Redact(message string) string {
	spans := credential.FindAfterStems(names.stems(func(HashedName) bool { return true }), message)
	return replaceSpans(message, spans, func(string) string { return Sensitive })
}

// stemsFor returns the stems of the objects that an object can be, or can refer to.
func (names HashedNames) stemsFor(cluster, namespace string) []credential.Stem {
	return names.stems(func(name HashedName) bool {
		return name.Cluster == cluster && (namespace == "" || name.Namespace == namespace)
	})
}

func (names HashedNames) stems(selects func(HashedName) bool) (stems []credential.Stem) {
	for _, name := range names {
		if selects(name) && !slices.Contains(stems, name.Stem) {
			stems = append(stems, name.Stem)
		}
	}
	return stems
}

func hasConcealed(obj *unstructured.Unstructured) (found bool) {
	ReplaceConcealed(obj, func(_, text string) string {
		found = true
		return text
	})
	return found
}

// stemOfWorkload passes over a hash that the namespace, the release or an image has too: that is a commit or an id,
// as in the preview of a pull request.
func stemOfWorkload(obj *unstructured.Unstructured) (credential.Stem, bool) {
	stem, hash := credential.StemOfChecksum(obj.GetName())
	if hash == "" {
		return stem, false
	}
	labels := obj.GetLabels()
	public := []string{obj.GetNamespace(), labels["app.kubernetes.io/instance"], labels["release"]}
	isWorkload := false
	for _, metadata := range metadataPaths {
		pod := Map(obj.Object, metadata[:len(metadata)-1]...)
		for _, container := range Maps(Map(pod, "spec")["containers"]) {
			isWorkload = true
			public = append(public, String(container, "image"))
		}
	}
	return stem, isWorkload && !strings.Contains(strings.Join(public, " "), hash)
}
