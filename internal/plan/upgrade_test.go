package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
)

func TestUpgrades(t *testing.T) {
	obj := configMap("settings", "1")
	same, other := recovery.SyncedState([]map[string]any{obj.Object}, nil), record.SyncedAt("other")
	release := render.Release{Namespace: "web", Name: "shop", Chart: "demo"}
	upgraded := []string{release.String()}
	const releases = "default/shop"
	recorded := func(path string, application record.Application) Memory {
		return Memory{Applications: record.Applications{path: application}}
	}
	withObject := func(path string, application record.Application) Memory {
		memory := recorded(path, application)
		memory.Items = []record.Item{{ID: obj.ID, Paths: []string{path}}}
		return memory
	}
	moved := func(from owner.Predecessor) Memory {
		from.Release, from.Namespace = release.Name, release.Namespace
		return Memory{Predecessor: from}
	}
	fromArgoCD := recorded("shop", record.Application{Releases: releases, Synced: other})
	fromArgoCD.Engine = spec.ArgoCD
	healed := func(path string) Memory {
		memory := recorded("shop", record.Application{Releases: releases, Synced: same})
		memory.HealsByUpgrade = []string{path}
		return memory
	}

	for name, c := range map[string]struct {
		memory Memory
		want   bool
	}{
		"a create":                  {Memory{}, false},
		"a create that has failed":  {withObject("shop", record.Application{Releases: releases}), false},
		"no change":                 {recorded("shop", record.Application{Releases: releases, Synced: same}), false},
		"a change":                  {recorded("shop", record.Application{Releases: releases, Synced: other}), true},
		"no change since":           {recorded("shop", record.Application{Releases: releases, Synced: same, Upgraded: upgraded}), true},
		"after a deletion":          {recorded("shop", record.Application{Releases: releases, Synced: record.Uninstalled, Upgraded: upgraded}), false},
		"a new release":             {recorded("shop", record.Application{Releases: "default/old", Synced: other, Upgraded: []string{"web/old/demo"}}), false},
		"a new cluster":             {recorded("shop", record.Application{Cluster: "old", Releases: releases, Synced: other, Upgraded: upgraded}), false},
		"another source has left":   {withObject("shop", record.Application{Releases: releases + "/shop", Synced: other}), true},
		"a new path":                {withObject("old", record.Application{Synced: same}), false},
		"a new path, once upgraded": {withObject("old", record.Application{Synced: same, Upgraded: upgraded}), true},
		"a heal by upgrade":         {healed("shop"), true},
		"another's heal":            {healed("other"), false},
		"a new engine":              {fromArgoCD, false},
		"a move":                    {moved(owner.Predecessor{ChartVersion: "1.0.0", Values: owner.ValuesDigest(nil)}), false},
		"a move, once upgraded":     {moved(owner.Predecessor{Upgraded: true}), true},
		"a move to a new version":   {moved(owner.Predecessor{ChartVersion: "0.9.0"}), true},
		"a move to other values":    {moved(owner.Predecessor{Values: owner.ValuesDigest(map[string]any{"a": 1})}), true},
	} {
		t.Run(name, func(t *testing.T) {
			in, rendering := shop(obj)
			rendering.Root.InHCL = true
			node := rendering.Nodes[0]
			node.Spec.Sources = []spec.Source{{}}
			u := newUpgrades(in, c.memory)
			startsOn := u.stage(node, release) == helm.Upgrade
			node.Sources = []render.Resolved{{
				Tool: render.Helm, Release: release, ChartVersion: "1.0.0", Manifests: []object.Manifest{obj.Manifest},
				IsUpgrade: startsOn, ReadsStage: true,
			}}
			var differs bool
			u.decided, differs = u.decide(rendering.Tree)
			if got := u.stage(node, release) == helm.Upgrade; got != c.want || differs != (got != startsOn) {
				t.Errorf("the flag went from %t to %t, and differs is %t; want %t", startsOn, got, differs, c.want)
			}
		})
	}
}

func TestWhichHealIsAnUpgrade(t *testing.T) {
	deleted := record.Observed{Missing: true}
	for name, c := range map[string]struct {
		engine, appliedBy spec.Engine
		observed          record.Observed
		selfHeal, want    bool
	}{
		"under Flux":       {spec.Flux, spec.Flux, deleted, true, true},
		"no drift":         {spec.Flux, spec.Flux, record.Observed{}, true, false},
		"drift that stays": {spec.Flux, spec.Flux, deleted, false, false},
		"a HelmRelease":    {spec.Flux, spec.Direct, deleted, true, false},
		"under Argo CD":    {spec.ArgoCD, spec.ArgoCD, deleted, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			applications := record.Applications{"shop": {Policy: spec.Policy{SelfHeal: c.selfHeal}}}
			rec := &record.Record{Engine: c.engine, Applications: applications}
			entry := &record.Entry{Item: record.Item{Paths: []string{"shop"}, Handling: record.Handling{AppliedBy: c.appliedBy}}}
			if got := isHealedByUpgrade(rec, entry, c.observed); got != c.want {
				t.Errorf("got %t, want %t", got, c.want)
			}
		})
	}
}
