package plan

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// upgrades decides .Release.IsUpgrade for the charts that render as under Helm.
//
// A release renders with the flag that the record has for it. The flag turns on, for good, only when that render
// is not what was last synced. So the flag never makes a change by itself: not after a create, nor in a heal.
// The exception is a heal by a controller that installs releases, which is an upgrade whatever the plan shows.
type upgrades struct {
	input  Input
	memory Memory
	// decided holds, by path, the releases that render as upgrades. It is nil while that is open.
	decided map[string][]string
	// recorded holds the releases that memory has as upgrades.
	recorded map[placedRelease]bool
}

type placedRelease struct{ cluster, release string }

func newUpgrades(in Input, memory Memory) upgrades {
	u := upgrades{input: in, memory: memory, recorded: map[placedRelease]bool{}}
	for _, application := range memory.Applications {
		if !application.IsInstalled() {
			continue
		}
		for _, release := range application.Upgraded {
			u.recorded[placedRelease{application.Cluster, release}] = true
		}
	}
	return u
}

// stage returns the stage at which one of an application's releases is rendered.
func (u upgrades) stage(node *tree.Node, release render.Release) helm.Stage {
	switch {
	case u.decided != nil && slices.Contains(u.decided[node.Path], release.String()):
		return helm.Upgrade
	case u.decided != nil:
		return helm.Install
	case u.wasUpgraded(node, release):
		return helm.Upgrade
	case u.isMovingIn(release) || keepsReleases(node, u.memory.Applications[node.Path]):
		return helm.Installed
	}
	return helm.Install
}

func (u upgrades) isMovingIn(release render.Release) bool {
	from := u.memory.Predecessor
	return from.Release == release.Name && from.Namespace == release.Namespace
}

// wasUpgraded returns a release's recorded flag. It goes by the release and not by the path, which may have changed.
func (u upgrades) wasUpgraded(node *tree.Node, release render.Release) bool {
	if u.isMovingIn(release) {
		// A controller takes a release over by upgrading it.
		return u.memory.Predecessor.Upgraded || u.input.Root.Engine.Capabilities().InstallsReleases
	}
	return u.recorded[placedRelease{node.Cluster, release.String()}]
}

// recordedSecrets returns the Secrets that the record has for an application.
func (u upgrades) recordedSecrets(node *tree.Node) (names []types.NamespacedName) {
	for _, item := range u.memory.Items {
		isOwn := item.Role == record.Rendered && slices.Contains(item.Paths, node.Path)
		if isOwn && item.GroupKind() == object.Secret {
			names = append(names, types.NamespacedName{Namespace: item.Namespace, Name: item.Name})
		}
	}
	return names
}

// keepsReleases reports whether a recorded application has installed the releases of a node, in the same place.
func keepsReleases(node *tree.Node, recorded record.Application) bool {
	return recorded.IsInstalled() && recorded.Cluster == node.Cluster && recorded.Releases == node.Spec.Releases()
}

// mayTurnOn reports whether one of an application's charts reads a flag that decide may turn on.
func (u upgrades) mayTurnOn(node *tree.Node, sources []render.Resolved) bool {
	return u.input.Root.RendersAsHelm(node.Path) && slices.ContainsFunc(sources, func(source render.Resolved) bool {
		if !source.ReadsStage || source.IsUpgrade {
			return false
		}
		return u.isMovingIn(source.Release) || u.installerOf(node, source).IsInstalled()
	})
}

// decide returns, by path, the releases that are upgrades. t has been rendered at the stages that stage gave.
// differs reports that one of them would render otherwise as an upgrade than it has in t.
func (u upgrades) decide(t *tree.Tree) (decided map[string][]string, differs bool) {
	decided = map[string][]string{}
	objects, hooks := shownByNode(t.Objects), shownByNode(t.Hooks)
	for _, node := range t.Nodes {
		if node.Held {
			decided[node.Path] = u.memory.Applications[node.Path].Upgraded
		}
		if !t.Root.RendersAsHelm(node.Path) {
			continue
		}
		synced := func() record.SyncState { return recovery.SyncedState(objects[node], hooks[node]) }
		for _, source := range node.Sources {
			turnsOn := source.Tool == render.Helm && !source.IsUpgrade && u.isDueForUpgrade(node, source, synced)
			if source.IsUpgrade || turnsOn {
				decided[node.Path] = append(decided[node.Path], source.Release.String())
			}
			differs = differs || turnsOn && source.ReadsStage
		}
	}
	return decided, differs
}

func shownByNode(objects []*tree.Object) map[*tree.Node][]map[string]any {
	shown := map[*tree.Node][]map[string]any{}
	for _, obj := range objects {
		for _, node := range obj.Claimants {
			shown[node] = append(shown[node], obj.Object)
		}
	}
	return shown
}

// isDueForUpgrade reports whether an installed chart was last synced with another render, or is healed by an upgrade.
// synced returns the state that the application would have after a sync of the present render.
func (u upgrades) isDueForUpgrade(node *tree.Node, source render.Resolved, synced func() record.SyncState) bool {
	if u.isMovingIn(source.Release) {
		// The release's values cannot be compared if some of them are hidden.
		return u.memory.Predecessor.Differs(source.ChartVersion, source.Values, u.input.Sensitive.IsEmpty())
	}
	installer := u.installerOf(node, source)
	// A sync state covers what is handed to a controller, and so says nothing under another engine.
	isComparable := installer.IsInstalled() && u.memory.Engine == u.input.Root.Engine
	return isComparable && (slices.Contains(u.memory.HealsByUpgrade, node.Path) || installer.Synced != synced())
}

// isHealedByUpgrade reports whether an object has drift for which the next apply has a controller upgrade a release.
func isHealedByUpgrade(rec *record.Record, entry *record.Entry, observed record.Observed) bool {
	isOfRelease := entry.IsDelegated() && rec.Engine.Capabilities().InstallsReleases
	return isOfRelease && !observed.IsClean() && rec.Applications[entry.Path()].Policy.SelfHeal
}

// installerOf returns the recorded application that has installed a chart, or the zero Application. If the node has
// a new path or other releases, that is the application which has one of the chart's namespaced objects.
func (u upgrades) installerOf(node *tree.Node, source render.Resolved) record.Application {
	if recorded := u.memory.Applications[node.Path]; keepsReleases(node, recorded) {
		return recorded
	}
	rendered := map[object.ID]bool{}
	for _, manifest := range source.Manifests {
		id := object.IDOf(node.Cluster, manifest.Unstructured)
		id.Namespace = cmp.Or(id.Namespace, node.Spec.Destination.DefaultNamespace())
		rendered[id] = true
	}
	for _, item := range u.memory.Items {
		if rendered[item.ID] && item.Role == record.Rendered && len(item.Paths) == 1 {
			return u.memory.Applications[item.Paths[0]]
		}
	}
	return record.Application{}
}

// expand renders a tree for a plan. It does so twice if the first render turns on a flag that a chart reads.
func (e *environment) expand(ctx context.Context) (*tree.Draft, error) {
	expanded, err := tree.Expand(ctx, e.input.Root, e)
	if err != nil || !e.readsOpenStage.Load() {
		return expanded, err
	}
	t, err := expanded.Place(ctx, servedScopes{e.run.Clusters})
	if err == nil && t.Root.Engine.Delegates() {
		err = e.handOver(ctx, t, nil)
	}
	if err != nil {
		return nil, err
	}
	var differs bool
	e.upgrades.decided, differs = e.upgrades.decide(t)
	if !differs {
		return expanded, nil
	}
	e.renderer = e.newRenderer()
	return tree.Expand(ctx, e.input.Root, e)
}

// upgraded returns, by path, the releases of a placed tree that are upgrades.
func (e *environment) upgraded(t *tree.Tree) map[string][]string {
	if e.upgrades.decided != nil {
		return e.upgrades.decided
	}
	decided, _ := e.upgrades.decide(t)
	return decided
}
