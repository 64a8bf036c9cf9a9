package owner

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Predecessor is what a resource was moved from: a Helm release, or one object. Its zero value has nothing.
type Predecessor struct {
	Release   string    `json:"release,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Object    object.ID `json:"object,omitzero"`
}

// Has reports whether live is the predecessor's, and so may be taken without adopting it.
func (p Predecessor) Has(live *unstructured.Unstructured) bool {
	switch {
	case live == nil || Of(live) != "":
		return false
	case p.Release == "":
		return object.IDOf("", live) == p.Object
	case otherTool(live) == "":
		// Helm marks neither hooks nor what a chart has in its crds directory.
		return object.IsHook(live) || object.KindOf(live) == object.CRD
	}
	return annotation(live, helmReleaseKey) == p.Release && annotation(live, helmNamespaceKey) == p.Namespace
}

func (p Predecessor) String() string {
	if p.Release == "" {
		return p.Object.String()
	}
	return "the Helm release " + p.Namespace + "/" + p.Release
}
