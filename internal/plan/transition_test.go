package plan

import (
	"encoding/base64"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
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

func TestWhichTransitionsAreRefused(t *testing.T) {
	const renamed = "gitops-system/store"
	inRelease := func(name, release string) record.Item {
		handling := record.Handling{AppliedBy: spec.Flux, Release: record.Release{Object: release}}
		return record.Item{ID: configMap(name, "").ID, Handling: handling}
	}
	for _, test := range []struct {
		name             string
		priorID          string
		was, now         spec.Engine
		recorded, wanted []record.Item
		want             string
	}{
		{name: "a create under a controller", now: spec.Flux},
		{name: "direct to Argo CD", priorID: shopID, now: spec.ArgoCD},
		{name: "Argo CD to direct, with a rename", priorID: renamed, was: spec.ArgoCD},
		{name: "a rename under direct", priorID: renamed},
		{name: "direct to Flux", priorID: shopID, now: spec.Flux, want: "from direct to flux in place\nTo keep the workloads:"},
		{name: "Flux to direct", priorID: shopID, was: spec.Flux, want: "Suspend its HelmReleases"},
		{name: "Argo CD to Flux", priorID: shopID, was: spec.ArgoCD, now: spec.Flux, want: "--cascade=false"},
		{
			name: "a rename under Argo CD", priorID: renamed, was: spec.ArgoCD, now: spec.ArgoCD,
			want: `apply with engine = "direct" first, which any name and Argo CD can follow. Or:`,
		},
		{
			name: "a rename under Flux", priorID: renamed, was: spec.Flux, now: spec.Flux,
			want: "Flux would take gitops-system/shop for another application",
		},
		{
			name: "from a Kustomization to a release", priorID: shopID, was: spec.Flux, now: spec.Flux,
			recorded: []record.Item{inRelease("a", "")}, wanted: []record.Item{inRelease("a", "one")},
			want: "annotation kustomize.toolkit.fluxcd.io/prune: disabled.",
		},
		{
			name: "from a release that goes", priorID: shopID, was: spec.Flux, now: spec.Flux,
			recorded: []record.Item{inRelease("a", "one")}, wanted: []record.Item{inRelease("a", "two")},
			want: "when it uninstalls the HelmRelease one",
		},
		{
			name: "from a release that stays", priorID: shopID, was: spec.Flux, now: spec.Flux,
			recorded: []record.Item{inRelease("a", "one")}, wanted: []record.Item{inRelease("a", "two"), inRelease("b", "one")},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			in, _ := shop()
			in.Root.Engine = test.now
			prior := State{Memory: Memory{Engine: test.was, Items: test.recorded}}
			c := change{priorID: test.priorID, prior: prior, input: in, target: Target{Items: test.wanted}}
			checkError(t, c.checkTransition(), test.want)
		})
	}
}

func TestAControllerDoesNotGetToRenewThePasswordToData(t *testing.T) {
	const claim = "PersistentVolumeClaim shop/data"
	for name, test := range map[string]struct{ value, beside, want string }{
		"generated, beside a claim": {object.Generated, claim, "may be the password to " + claim},
		"given, beside a claim":     {object.Sensitive, claim, ""},
		"generated, without data":   {object.Generated, "Service shop/web", ""},
	} {
		t.Run(name, func(t *testing.T) {
			login := sample.Item("Secret shop/login", "shop")
			login.Data.HasPassword = true
			encoded := base64.StdEncoding.EncodeToString([]byte(test.value))
			rendered := &tree.Object{ID: login.ID}
			rendered.Unstructured = sample.Object("{apiVersion: v1, kind: Secret, data: {password: " + encoded + "}}")
			in, _ := shop()
			in.Root.Engine = spec.ArgoCD
			c := change{
				priorID: shopID, prior: State{Memory: Memory{Items: []record.Item{login}}}, input: in,
				rendering: &Rendering{Tree: &tree.Tree{Objects: []*tree.Object{rendered}}},
				target:    Target{Items: []record.Item{login, sample.Item(test.beside, "shop")}},
			}
			checkError(t, c.checkTransition(), test.want)
		})
	}
}
