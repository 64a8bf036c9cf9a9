package hidden

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// BeginLedger returns the ledger that the real render of a plan goes by. shown is the usage of the shown render.
func BeginLedger(config Config, prior Prior, shown Usage) record.Ledger {
	ledger := prior.Ledger
	if Rotates(config, prior) {
		ledger.Calls = nil
		ledger.Tags = nil
		ledger.Slots = nil
		ledger.Visible = nil
	}
	ledger.Rotation = config.Rotation
	ledger.WriteOnly = config.Sensitive.WriteOnlyShape
	ledger.WriteOnlyVersion = config.Sensitive.WriteOnlyVersion
	ledger.Visible = slices.Concat(ledger.Visible, shown.revealed)
	ledger.Visible = slices.DeleteFunc(ledger.Visible, func(id object.ID) bool {
		return slices.Contains(prior.Renewal.Objects, id)
	})
	return ledger
}

// FinishLedger returns the ledger that the record keeps once the shown tree t is applied.
// ledger is the result of BeginLedger, and shown and real are the usages of the two renders.
func FinishLedger(ledger record.Ledger, config Config, t *tree.Tree, shown, real Usage) record.Ledger {
	// Where lookups have found nothing, the new placeholders change no object.
	ledger.ConcealsLookups = concealsLookups(ledger) || len(shown.found) == 0
	if ledger.Mask.Key == nil {
		ledger.Mask = object.NewMask(ManifestsOf(t), slices.Concat(shown.tagged, real.tagged)...)
	}
	ledger.Sensitive = config.Sensitive.Digest(ledger.Mask)
	ledger.Encrypted = shown.Encrypted()

	ledger = indexOf(ledger, config).with(t, shown.answers)

	// A chart goes on finding an object that it has found before the object was its own, as in an adoption.
	visible := slices.Clone(ledger.Visible)
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		if slices.Contains(shown.found, obj.ID) {
			visible = append(visible, obj.ID)
		}
	}
	ledger.Visible = slices.Compact(slices.SortedFunc(slices.Values(visible), object.ID.Compare))
	return ledger
}

// concealsLookups is true of a create, whose ledger is still empty.
func concealsLookups(ledger record.Ledger) bool {
	return ledger.ConcealsLookups || ledger.Mask.Key == nil
}

// ManifestsOf returns the objects, hooks and declarations of trees by their cluster, which is what a mask is made from.
func ManifestsOf(trees ...*tree.Tree) map[string][]*unstructured.Unstructured {
	manifests := map[string][]*unstructured.Unstructured{}
	for _, t := range trees {
		for _, obj := range slices.Concat(t.Objects, t.Hooks) {
			manifests[obj.ID.Cluster] = append(manifests[obj.ID.Cluster], obj.Unstructured)
		}
		for _, declaration := range t.Declarations {
			cluster := declaration.ID.Cluster
			manifests[cluster] = append(manifests[cluster], &unstructured.Unstructured{Object: declaration.Manifest})
		}
	}
	return manifests
}
