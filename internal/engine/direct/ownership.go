package direct

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// checkOwner refuses to write over live, which is nil if the object does not exist.
func (a *applier) checkOwner(s *step, live *unstructured.Unstructured) error {
	if s.Manifest == nil || a.predecessor.Has(live) {
		return nil
	}
	return checkOwner(a.record.Names(), a.adoption, s.ID, live, a.entry(s.ID).UID)
}

func checkOwner(names owner.Names, adoption engine.Adoption, id object.ID, live *unstructured.Unstructured, recorded types.UID) error {
	if live == nil || adoption == engine.AdoptAll || names.MayWrite(live, recorded) {
		return nil
	}
	err := fmt.Errorf("%s exists and %s", id, owner.Describe(live))
	switch {
	case adoption == engine.AdoptNothing:
		return hint.With(err, "Remove the object from one of the two, or set adopt = true to take it over.")
	case live.GetUID() == recorded && owner.Hold(live) == "":
		return hint.With(err, "That resource has taken it from this one, and the two would take turns for ever. Remove it from one of them. "+
			"To take it back, remove its annotation %s.", owner.Key)
	}
	return nil
}

// occupy notes the namespaces of a resource's objects. Another resource of this run may
// have made one of them, and must not take it back while it still looks empty.
func (e *Engine) occupy(id string, items []record.Item) {
	namespaces := map[object.ID]bool{}
	for _, item := range items {
		namespaces[object.NamespaceID(item.Cluster, item.Namespace)] = true
	}
	e.tenancies.Store(id, namespaces)
}

// otherTenant returns the id of another resource of this run that uses a namespace, or "".
func (e *Engine) otherTenant(id string, namespace object.ID) string {
	for tenant, namespaces := range e.tenancies.Range {
		if tenant != id && namespaces.(map[object.ID]bool)[namespace] {
			return tenant.(string)
		}
	}
	return ""
}

// mark gives live an owner's id, which a rename has changed, and a hold. It changes nothing else.
func mark(ctx context.Context, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured, id, hold string) error {
	if owner.Of(live) == id && owner.Hold(live) == hold {
		return nil
	}
	patch := cluster.MetadataPatch{
		UID:         live.GetUID(),
		Labels:      map[string]string{owner.Key: owner.Hash(id)},
		Annotations: map[string]*string{owner.Key: &id},
	}
	if hold != "" {
		patch.Annotations[owner.HoldKey] = &hold
	}
	_, err := client.PatchMetadata(ctx, resource, live, patch)
	return err
}
