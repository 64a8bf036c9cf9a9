package prune_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestAControllersRulesHold(t *testing.T) {
	argo, flux := record.Handling{AppliedBy: spec.ArgoCD}, record.Handling{AppliedBy: spec.Flux}
	helm := record.Handling{AppliedBy: spec.Flux, Release: record.Release{Object: "root"}}
	keep, noDelete := object.Markers{Keep: true}, object.Markers{SyncOptions: []string{"Delete=false"}}
	crd, claim := object.ID{Group: object.CRD.Group, Kind: object.CRD.Kind}, object.ID{Kind: object.Claim.Kind}
	noPrune := object.Markers{SyncOptions: []string{"Prune=false"}}
	// A deletion is to be warned of for the items that have an ID.
	other, excluded := object.ID{Kind: "ConfigMap"}, object.ID{Group: spec.ApplicationKind.Group, Kind: spec.ApplicationKind.Kind, Name: "excluded"}
	for name, c := range map[string]struct {
		item    record.Item
		path    string
		destroy bool
		want    prune.Action
	}{
		"Argo CD prunes what Helm keeps":                  {record.Item{Handling: argo, Markers: keep}, "root", false, prune.Delete},
		"and keeps it at a destroy":                       {record.Item{Handling: argo, Markers: keep}, "root", true, prune.Orphan},
		"Delete=false is not about a prune":               {record.Item{Handling: argo, Markers: noDelete}, "root", false, prune.Delete},
		"it deletes no CRD":                               {record.Item{Handling: argo, ID: crd}, "root", true, prune.Orphan},
		"it deletes data":                                 {record.Item{Handling: argo, ID: claim}, "root", true, prune.Delete},
		"and the claims of a StatefulSet":                 {record.Item{Handling: argo, ID: other, Markers: object.Markers{TakesClaims: true}}, "root", true, prune.Delete},
		"a child needs the finalizer":                     {record.Item{Handling: argo}, "root/plain", true, prune.Orphan},
		"with which it cascades":                          {record.Item{Handling: argo}, "root/cascading", true, prune.Delete},
		"Helm keeps what is marked":                       {record.Item{Handling: helm, Markers: keep}, "root", false, prune.Orphan},
		"and what is in crds":                             {record.Item{Handling: helm, ID: crd, File: "crds/a.yaml"}, "root", true, prune.Orphan},
		"but not in templates/crds":                       {record.Item{Handling: helm, ID: crd, File: "app/templates/crds/a.yaml"}, "root", true, prune.Delete},
		"nor in a subchart that is named crds":            {record.Item{Handling: helm, ID: crd, File: "app/charts/crds/templates/a.yaml"}, "root", true, prune.Delete},
		"and no other CRD":                                {record.Item{Handling: helm, ID: crd, File: "templates/a.yaml"}, "root", true, prune.Delete},
		"a Kustomization has its own mark":                {record.Item{Handling: flux, Markers: object.Markers{FluxKeep: true}}, "root", false, prune.Orphan},
		"and knows no other":                              {record.Item{Handling: flux, ID: other, Markers: noDelete}, "root", true, prune.Delete},
		"what Argo CD has not pruned stays in the record": {record.Item{Handling: argo, Markers: noPrune}, "root", false, prune.Leave},
		"an excluded child goes with its parent":          {record.Item{Handling: argo, ID: excluded}, "root", true, prune.Delete},
	} {
		c.item.Paths = []string{c.path}
		policy := spec.DefaultPolicy()
		applications := record.Applications{"root": {Policy: policy}, "root/plain": {Policy: policy}, "root/cascading": {Policy: policy, Cascades: true}}
		got := prune.Decide(prune.Situation{Recorded: []record.Item{c.item}, Destroy: c.destroy, Applications: applications})[0]
		if warns := got.Action == prune.Delete && got.Reason != ""; got.Action != c.want || warns != (c.want == prune.Delete && c.item.ID != object.ID{}) {
			t.Errorf("%s: got %v (%s), want %v", name, got.Action, got.Reason, c.want)
		}
	}
}
