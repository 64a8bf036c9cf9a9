package plan

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// nestedShop has the nodes shop/apps and shop/base, each with a ConfigMap. The first depends on the second.
func nestedShop(apps, base string) *Nested {
	_, own := shop()
	t := &tree.Tree{Root: own.Root, Nodes: own.Nodes}
	for _, part := range [][2]string{{"apps", apps}, {"base", base}} {
		node := &tree.Node{Path: "shop/" + part[0], Identity: object.ID{Name: part[0]}, Flux: &flux.Node{}}
		t.Nodes = append(t.Nodes, node)
		if part[1] == "broken" {
			node.Failure = errors.New("broken")
			continue
		}
		obj := configMap(part[0], part[1])
		obj.Claimants = []*tree.Node{node}
		t.Objects = append(t.Objects, obj)
	}
	t.Nodes[1].Flux.DependsOn = []object.ID{t.Nodes[2].Identity}
	return &Nested{Tree: t}
}

func TestWhatAPlanHasFluxReconcile(t *testing.T) {
	edited := map[object.ID]record.Observed{configMap("apps", "").ID: editedTo("9")}
	for name, c := range map[string]struct {
		apps, base string
		standing   record.NestedStanding
		isUpgrade  bool
		// hasNewInput gives apps a ConfigMap of the resource's own that has yet to be applied.
		hasNewInput bool
		want        string
		warns       bool
	}{
		"no change":                   {apps: "1", base: "1"},
		"one change":                  {apps: "2", base: "1", want: "apps"},
		"a dependency comes first":    {apps: "2", base: "2", want: "base apps"},
		"Flux has applied the change": {apps: "2", base: "1", standing: record.NestedStanding{Arrived: true}},
		"a node cannot be rendered":   {apps: "broken", base: "1"},
		"state of an earlier release": {apps: "2", base: "2", isUpgrade: true},
		"an upgrade with a change":    {apps: "2", base: "1", isUpgrade: true, hasNewInput: true, want: "apps"},
		"ready, with an earlier input": {
			apps: "2", base: "1", standing: record.NestedStanding{Arrived: true}, hasNewInput: true, want: "apps",
		},
		"drift": {apps: "1", base: "1", standing: record.NestedStanding{Drift: edited}, want: "apps"},
		"drift that Flux leaves": {
			apps: "1", base: "1", standing: record.NestedStanding{Drift: edited, WhyLasting: "it is suspended"}, warns: true,
		},
	} {
		own := State{Rendered: map[string]string{}, Status: Synced}
		prior := own
		if !c.isUpgrade {
			created := ProposeNested(own, nestedShop("1", "1"), Display{})
			prior.Rendered = created.entries
			prior.Memory = Memory{Nested: created.Memory, KnowsNested: true}
		}
		_, rendering := shop()
		now := nestedShop(c.apps, c.base)
		if c.hasNewInput {
			_, rendering = shop(configMap("settings", "2"))
			now.Nodes[1].Flux.Reads = []object.ID{rendering.Objects[0].ID}
		}
		refreshed, warnings := RefreshNested(NestedRefresh{
			Observation: record.Observation{Record: &record.Record{}}, Prior: prior, Own: own,
			Rendering: rendering, Nested: now,
			Standings: map[string]record.NestedStanding{"shop/apps": c.standing},
		})
		change := ProposeNested(refreshed, now, Display{})

		var steps []string
		for _, step := range change.Steps {
			steps = append(steps, step[0].Identity.Name)
		}
		if got := strings.Join(steps, " "); got != c.want || (len(warnings) > 0) != c.warns {
			t.Errorf("%s: got the steps %q and the warnings %v, want %q", name, got, warnings, c.want)
		}
		if isEmpty := maps.Equal(refreshed.Rendered, change.entries); isEmpty != (c.want == "") {
			t.Errorf("%s: the plan goes from %v to %v", name, refreshed.Rendered, change.entries)
		}
	}
}

func TestOnlyNestedDriftMakesASyncedResourceDrifted(t *testing.T) {
	conceded := drift.Unhealed("ConfigMap shop/own has had .data.x changed by operator")
	edited := map[object.ID]record.Observed{configMap("apps", "").ID: editedTo("9")}
	for want, standing := range map[Status]record.NestedStanding{Synced: {}, Drifted: {Drift: edited}} {
		own := State{Rendered: map[string]string{}, Status: Synced, Drift: []string{conceded}}
		_, rendering := shop()
		refreshed, _ := RefreshNested(NestedRefresh{
			Observation: record.Observation{Record: &record.Record{}}, Prior: own, Own: own,
			Rendering: rendering, Nested: nestedShop("1", "1"),
			Standings: map[string]record.NestedStanding{"shop/apps": standing},
		})
		if refreshed.Status != want {
			t.Errorf("got the status %s for %q, want %s", refreshed.Status, refreshed.Drift, want)
		}
	}
}
