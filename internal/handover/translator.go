package handover

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/argocd"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/flux"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// translator is all that differs between controllers when a tree is handed over.
type translator interface {
	// Translate returns the objects that the controller is given.
	// Its error joins one *tree.Error for each node that has a fault.
	Translate(ctx context.Context, t *tree.Tree, env translation.Environment) ([]*tree.Object, error)
	// Content returns a digest of an application and of its masked objects. While the digest stays the same, the
	// application keeps its earlier revisions. An empty digest has it take the newest ones.
	Content(
		root tree.Root, node *tree.Node, objects []map[string]any, mask object.Mask, env translation.Environment,
	) string
	// CheckAdoption returns an error if live is of the controller's kinds, and cannot safely be given manifest.
	CheckAdoption(t *tree.Tree, manifest map[string]any, live *unstructured.Unstructured) error
}

// translators has an entry for each engine that delegates.
var translators = map[spec.Engine]translator{
	spec.ArgoCD: argocd.Translator{},
	spec.Flux:   flux.Translator{},
}

// CheckAdoption refuses to adopt a controller's object if writing manifest over it would do harm.
func CheckAdoption(t *tree.Tree, manifest map[string]any, live *unstructured.Unstructured) error {
	for _, controller := range translators {
		if err := controller.CheckAdoption(t, manifest, live); err != nil {
			return err
		}
	}
	return nil
}
