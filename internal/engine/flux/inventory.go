package flux

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Inventory reads the inventories of an application's HelmReleases and Kustomizations.
// A HelmRelease has an inventory since Flux 2.8.
func (Controller) Inventory(ctx context.Context, subject delegate.Subject, _ bool) (items []record.Item, err error) {
	for _, manifest := range consumers(subject) {
		live, err := control.Find(ctx, subject.Client, manifest)
		if err != nil {
			return nil, err
		}
		if live == nil {
			continue
		}
		for _, entry := range stateOf(live).Status.Inventory.Entries {
			item, isValid := entry.item()
			if live.GetKind() == spec.HelmRelease.Kind {
				item.Release.Object = live.GetName()
			}
			if isValid {
				items = append(items, item)
			}
		}
	}
	return items, nil
}

type inventoryEntry struct {
	// ID is <namespace>_<name>_<group>_<kind>, with two underscores for a colon in the name.
	ID      string `json:"id"`
	Version string `json:"v"`
}

func (e inventoryEntry) item() (item record.Item, isValid bool) {
	parts := strings.Split(e.ID, "_")
	last := len(parts) - 1
	if last < 3 {
		return item, false
	}
	name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
	item.ID = object.ID{Namespace: parts[0], Name: name, Group: parts[last-1], Kind: parts[last]}
	item.APIVersion = schema.GroupVersion{Group: item.Group, Version: e.Version}.String()
	return item, true
}

// inventory holds the workloads by kind and name. Flux keeps the namespace that a chart gives a cluster-scoped object.
func (s state) inventory() map[string]bool {
	counted := map[string]bool{}
	for _, entry := range s.Status.Inventory.Entries {
		if item, isValid := entry.item(); isValid {
			counted[item.GroupKind().String()+" "+item.Name] = true
		}
	}
	return counted
}
