package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestObjectsThatChangeHandsUnderAController(t *testing.T) {
	at := func(path string, engine spec.Engine, release string, kept bool) []record.Item {
		return []record.Item{{
			ID: object.ID{Kind: "ConfigMap", Name: "a"}, Paths: []string{path}, Markers: object.Markers{FluxKeep: kept},
			Handling: record.Handling{AppliedBy: engine, Release: record.Release{Object: release}},
		}}
	}
	applications := record.Applications{"root": {Policy: spec.DefaultPolicy()}}
	for name, c := range map[string]struct {
		before, after   []record.Item
		refused, warned bool
	}{
		"it stays where it is":   {at("root", spec.Flux, "", false), at("root", spec.Flux, "", false), false, false},
		"to a release":           {at("root", spec.Flux, "", false), at("root", spec.Flux, "root", false), true, false},
		"to a release, marked":   {at("root", spec.Flux, "", true), at("root", spec.Flux, "root", true), false, false},
		"to another application": {at("root", spec.ArgoCD, "", false), at("root/child", spec.ArgoCD, "", false), false, true},
	} {
		_, refused := fromKustomizationToRelease(c.before, c.after)
		if warned := applicationMoves(c.before, Target{Items: c.after, Applications: applications}) != nil; refused != c.refused || warned != c.warned {
			t.Errorf("%s: refused %t and warned %t", name, refused, warned)
		}
	}
}

func TestASetThatWasHandedOverEmptyMayStaySo(t *testing.T) {
	set := &tree.Node{Path: "set", Set: &spec.Set{}, Spec: spec.Application{Policy: spec.DefaultPolicy()}}
	memory := Memory{Items: []record.Item{{Paths: []string{"set"}, Role: record.Rendered, Handling: record.Handling{HandedTo: spec.ArgoCD}}}}
	if err := checkEmptied(&tree.Tree{Nodes: []*tree.Node{set}}, memory); err != nil {
		t.Error(err)
	}
}
