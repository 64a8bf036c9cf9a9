package plan

import (
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Target is a tree in the record's terms.
type Target struct {
	// Items are the tree's objects, in its order, then what its hooks have made, and
	// then the destination namespaces that it may create and does not render.
	Items []record.Item
	// Held are the recorded items that only held applications still have.
	Held []record.Item
	// Applications are the tree's, and those that are gone and still have objects.
	Applications record.Applications
	// Hooks are the tree's.
	Hooks []record.Hook

	tree *tree.Tree
}

// TargetOf returns what a record that has these items and applications is to become.
func TargetOf(t *tree.Tree, recorded []record.Item, before record.Applications) Target {
	target := Target{tree: t, Applications: applicationsOf(t, before)}
	addAbsentApplications(target.Applications, t, recorded, before)

	wanted := itemList{positions: map[object.ID]int{}}
	for _, obj := range t.Objects {
		wanted.add(itemOf(obj))
	}
	isRendered := func(id object.ID) bool { return wanted.find(id) != nil }
	for _, obj := range t.Objects {
		wanted.find(obj.ID).Data.MountsForeignClaim = record.MountsForeignClaim(obj.ID, obj.Object, isRendered)
	}
	for _, obj := range t.Hooks {
		hook := record.Hook{Item: itemOf(obj), Forms: obj.Forms()}
		hook.Role = record.Hooked
		target.Hooks = append(target.Hooks, hook)
		// What a hook has left stays until the hook runs again or leaves the source.
		hasRun := slices.ContainsFunc(recorded, func(item record.Item) bool { return item.ID == obj.ID })
		if hasRun && wanted.find(obj.ID) == nil {
			wanted.add(hook.Item)
		}
	}
	for _, node := range nodesThatCreateNamespaces(t) {
		id := object.NamespaceID(node.Cluster, node.Spec.Destination.Namespace)
		if namespace := wanted.find(id); namespace == nil {
			wanted.add(record.Item{ID: id, APIVersion: "v1", Role: record.Implicit, Paths: []string{node.Path}})
		} else if namespace.Role == record.Implicit {
			namespace.Paths = append(namespace.Paths, node.Path)
		}
	}
	isNotHeld := func(path string) bool { return !target.Applications[path].Held }
	for _, item := range recorded {
		item.Paths = slices.DeleteFunc(slices.Clone(item.Paths), isNotHeld)
		if next := wanted.find(item.ID); next != nil {
			// A held application keeps its claim to an object that it shares.
			next.Paths = append(next.Paths, item.Paths...)
			if next.Role == record.Implicit {
				// A destination namespace that leaves the source keeps its markers.
				next.Markers = item.Markers
			}
		} else if len(item.Paths) > 0 {
			target.Held = append(target.Held, item)
		}
	}
	target.Items = wanted.items
	target.notePasswordsOfLeftData(recorded)
	return target
}

// notePasswordsOfLeftData marks the passwords that stay beside data which leaves the record, now or earlier.
// No later removal would know of that data.
func (t Target) notePasswordsOfLeftData(recorded []record.Item) {
	removals := sync.OnceValue(func() []prune.Decision { return t.Removals(recorded) })
	situation := prune.Situation{Applications: t.Applications}
	for i, item := range t.Items {
		if !item.Data.HasPassword && !item.Data.HasInlinePassword {
			continue
		}
		wasMarked := slices.ContainsFunc(recorded, func(was record.Item) bool {
			return was.ID == item.ID && was.Data.OpensLeftData
		})
		t.Items[i].Data.OpensLeftData = wasMarked || situation.DataLeftBeside(item, removals()) != ""
	}
}

// itemList keeps items in order, and finds them by identity.
type itemList struct {
	items     []record.Item
	positions map[object.ID]int
}

func (l *itemList) add(item record.Item) {
	l.positions[item.ID] = len(l.items)
	l.items = append(l.items, item)
}

// find returns an item, which may be changed until the next add, or nil.
func (l *itemList) find(id object.ID) *record.Item {
	if i, found := l.positions[id]; found {
		return &l.items[i]
	}
	return nil
}

// nodesThatCreateNamespaces returns the applications whose destination namespace the provider creates if it is missing.
func nodesThatCreateNamespaces(t *tree.Tree) (nodes []*tree.Node) {
	if t.Root.Engine.Capabilities().TakesManifest {
		// The controller acts on the manifest's own CreateNamespace option.
		return nil
	}
	hasObjects := map[*tree.Node]bool{}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		for _, node := range obj.Claimants {
			hasObjects[node] = true
		}
	}
	for _, node := range t.Nodes {
		asks := node.Spec.Destination.Namespace != "" && node.Spec.Policy.CreateNamespace
		// The namespace of an application of applications would stay empty.
		hasOnlyChildren := len(node.Children) > 0 && !hasObjects[node]
		if asks && !node.Held && !hasOnlyChildren {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func itemOf(obj *tree.Object) record.Item {
	item := record.Item{
		ID: obj.ID, APIVersion: obj.GetAPIVersion(), File: obj.Origin.File, Templated: obj.Templated,
		LacksSecrets: obj.LacksSecrets,
		Markers:      object.MarkersOf(obj.Unstructured), Data: record.DataOf(obj.Forms()), Handling: obj.Handling,
	}
	for _, node := range obj.Claimants {
		item.Paths = append(item.Paths, node.Path)
	}
	if definition, isCRD := object.DefinitionOf(obj.Unstructured); isCRD {
		item.Defines = definition.Kind.String()
	}
	return item
}

// applicationsOf returns the applications and sets of a tree. Each keeps the sync state that it has in before.
func applicationsOf(t *tree.Tree, before record.Applications) record.Applications {
	type place struct{ step, maxUpdate int }
	places := map[*tree.Node]place{}
	for _, node := range t.Nodes {
		for i, step := range node.Steps {
			for _, member := range step.Nodes {
				places[member] = place{step: i + 1, maxUpdate: step.MaxUpdate}
			}
		}
	}
	applications := record.Applications{}
	for _, node := range t.Nodes {
		applications[node.Path] = record.Application{
			Identity:    node.Identity,
			File:        node.Origin.String(),
			Policy:      t.Root.Policy.Over(node.Spec.Policy),
			Ignore:      slices.Concat(node.Spec.IgnoreDifferences, node.Settings.Ignore),
			Markers:     node.Markers,
			Manifest:    node.Manifest,
			Preserves:   node.Set != nil && node.Set.PreserveResources,
			Wave:        node.Wave,
			Step:        places[node].step,
			MaxUpdate:   places[node].maxUpdate,
			Reverses:    node.Set != nil && node.Set.ReverseDeletion,
			Cluster:     node.Cluster,
			Releases:    node.Spec.Releases(),
			AsHelm:      t.Root.RendersAsHelm(node.Path),
			Upgraded:    t.Upgraded[node.Path],
			Synced:      before[node.Path].Synced,
			Reviewed:    t.Reviewed[node.Path],
			Cascades:    node.Cascades && t.Root.Engine.Capabilities().TakesManifest,
			KnownValues: node.ValueUsage().Known,
			Held:        node.Held,
		}
	}
	return applications
}

// addAbsentApplications adds the applications of before that the tree lacks and the record still needs: those below
// a held application, which was not rendered, and those that are gone and still have objects.
func addAbsentApplications(all record.Applications, t *tree.Tree, recorded []record.Item, before record.Applications) {
	hasObjects := map[string]bool{}
	for _, item := range recorded {
		for _, path := range item.Paths {
			for ; path != ""; path = record.Parent(path) {
				hasObjects[path] = true
			}
		}
	}
	for path, application := range before {
		if _, stays := all[path]; stays {
			continue
		}
		application.Held = slices.ContainsFunc(t.Nodes, func(node *tree.Node) bool {
			return node.Held && record.IsWithin(path, node.Path)
		})
		application.Gone = !application.Held
		application.Spared = t.Root.Spares(path)
		if application.Held || hasObjects[path] {
			all[path] = application
		}
	}
}

// Removals decides what becomes of the recorded items that the target lacks.
func (t Target) Removals(recorded []record.Item) []prune.Decision {
	if !t.tree.Root.Engine.Delegates() {
		recorded = TakenBack(recorded)
	}
	excluded := excludedKinds(t.tree, recorded)
	unwritten := slices.Concat(t.tree.Excluded, excluded)
	for _, declaration := range t.tree.Declarations {
		unwritten = append(unwritten, declaration.ID)
	}
	decisions := prune.Decide(prune.Situation{
		Recorded: recorded, Wanted: slices.Concat(t.Items, t.Held), Applications: t.Applications,
		Unwritten: unwritten, ControlNamespace: t.tree.Root.ControlNamespace,
	})
	return orphanExcluded(decisions, excluded)
}

// AllHooks returns the tree's hooks, and those of before whose applications are held or still have objects.
func (t Target) AllHooks(before []record.Hook) []record.Hook {
	return append(slices.DeleteFunc(slices.Clone(before), func(hook record.Hook) bool {
		application := t.Applications[hook.Paths[0]]
		return !application.Held && !application.Gone
	}), t.Hooks...)
}

// Declarations returns the tree's declarations, and those of before that are held.
func (t Target) Declarations(before []record.Declaration) []record.Declaration {
	held := slices.DeleteFunc(slices.Clone(before), func(declaration record.Declaration) bool {
		return !t.Applications[declaration.Path].Held
	})
	return append(held, t.tree.Declarations...)
}

// TakenBack returns items as the direct engine has them once it has taken them from a controller. The controller's
// Applications and ApplicationSets are then gone.
func TakenBack(items []record.Item) []record.Item {
	items = slices.DeleteFunc(slices.Clone(items), func(item record.Item) bool {
		return item.Handling != record.Handling{} && spec.IsNodeKind(item.GroupKind())
	})
	for i := range items {
		items[i].Handling = record.Handling{}
	}
	return items
}

// excludedKinds returns the recorded objects that Argo CD's settings have left alone.
func excludedKinds(t *tree.Tree, recorded []record.Item) (ids []object.ID) {
	verdicts := map[object.ID]bool{}
	for _, item := range recorded {
		kind := object.ID{Cluster: item.Cluster, Group: item.Group, Kind: item.Kind}
		if _, isKnown := verdicts[kind]; !isKnown {
			verdicts[kind] = t.IsOfExcludedKind(kind)
		}
		if verdicts[kind] && item.Role != record.Implicit && !item.IsHandedOver() {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

// orphanExcluded has the excluded objects stay, whoever applies them.
func orphanExcluded(decisions []prune.Decision, excluded []object.ID) []prune.Decision {
	for i, decision := range decisions {
		if slices.Contains(excluded, decision.ID) {
			decisions[i] = prune.Decision{
				Item: decision.Item, Action: prune.Orphan, Reason: "Argo CD's settings exclude its kind",
			}
		}
	}
	return decisions
}
