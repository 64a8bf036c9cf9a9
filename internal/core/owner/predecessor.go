package owner

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Predecessor is what a resource was moved from: a Helm release, or one object. Its zero value has nothing.
type Predecessor struct {
	Release   string    `json:"release,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Object    object.ID `json:"object,omitzero"`

	// Upgraded reports that Helm has last rendered the release as an upgrade.
	Upgraded bool `json:"upgraded,omitempty"`
	// ChartVersion and Values, a ValuesDigest, are what the release runs with. Each is empty if it is not known.
	ChartVersion string `json:"chartVersion,omitempty"`
	Values       string `json:"values,omitempty"`
}

// ValuesDigest identifies the values that a release is given.
func ValuesDigest(values map[string]any) string { return object.Digest(object.MergeValues(values)) }

// Differs reports whether the release is known to run with another chart version or, if hasAllValues is set,
// with other values.
func (p Predecessor) Differs(chartVersion string, values map[string]any, hasAllValues bool) bool {
	hasOtherChart := p.ChartVersion != "" && p.ChartVersion != chartVersion
	hasOtherValues := hasAllValues && p.Values != "" && p.Values != ValuesDigest(values)
	return hasOtherChart || hasOtherValues
}

// Has reports whether live is the predecessor's, and so may be taken without adopting it.
func (p Predecessor) Has(live *unstructured.Unstructured) bool {
	switch {
	case live == nil || Of(live) != "":
		return false
	case p.Release == "":
		return p.Is(object.IDOf("", live))
	case otherTool(live) == "":
		// Helm marks neither hooks nor what a chart has in its crds directory.
		return object.IsHook(live) || object.KindOf(live) == object.CRD
	}
	return annotation(live, helmReleaseKey) == p.Release && annotation(live, helmNamespaceKey) == p.Namespace
}

// Is reports whether the predecessor is the object of an id, in any cluster. Its manifest may have left the default
// namespace out, or have given one to a kind that has none.
func (p Predecessor) Is(id object.ID) bool {
	isInNamespace := id.Namespace == "" || id.Namespace == cmp.Or(p.Object.Namespace, "default")
	return isInNamespace && id.GroupKind() == p.Object.GroupKind() && id.Name == p.Object.Name
}

func (p Predecessor) String() string {
	if p.Release == "" {
		return p.Object.String()
	}
	return HelmRelease + " " + p.Namespace + "/" + p.Release
}
