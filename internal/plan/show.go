package plan

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// Display holds the choices about how objects are shown.
type Display struct {
	// CRDSchemas shows schemas in full, in place of their digests.
	CRDSchemas bool
}

// shower writes the entries of a rendered map. Plan and refresh share it, so that
// equal objects give equal text.
type shower struct {
	Display
	mask object.Mask
	// prior is the rendered map in state.
	prior map[string]string
}

// show returns the entry for key. Ignored fields stay as the prior entry has them,
// since no apply changes them while the object exists.
func (s shower) show(key string, manifest map[string]any, rules ignore.Rules, managed map[string][]field.Path) (string, error) {
	shown := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(manifest)}
	s.mask.Apply(shown)
	if !s.CRDSchemas {
		object.FoldSchemas(shown)
	}
	if text, exists := s.prior[key]; exists && len(rules) > 0 {
		var prior map[string]any
		if err := kubejson.Unmarshal([]byte(text), &prior); err != nil {
			return "", fmt.Errorf("reading %s from state: %w", key, err)
		}
		if err := rules.Preserve(shown.Object, prior, managed); err != nil {
			return "", fmt.Errorf("%s: %w", key, err)
		}
	}
	return object.Printable(shown.Object), nil
}
