package plan

import (
	"slices"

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
	target := Target{tree: t, Applications: applicationsOf(t, recorded, before)}
	positions := map[object.ID]int{}
	hasObjects := map[*tree.Node]bool{}
	for i, obj := range t.Objects {
		positions[obj.ID] = i
		target.Items = append(target.Items, itemOf(obj))
		for _, node := range obj.Claimants {
			hasObjects[node] = true
		}
	}
	for _, obj := range t.Hooks {
		hook := record.Hook{Item: itemOf(obj), Forms: obj.Forms()}
		hook.Role, hasObjects[obj.Claimants[0]] = record.Hooked, true
		target.Hooks = append(target.Hooks, hook)
		// What a hook has left stays until the hook runs again or leaves the source.
		if _, found := positions[obj.ID]; !found && slices.ContainsFunc(recorded, func(item record.Item) bool { return item.ID == obj.ID }) {
			positions[obj.ID] = len(target.Items)
			target.Items = append(target.Items, hook.Item)
		}
	}
	for _, node := range t.Nodes {
		namespace := node.Spec.Destination.Namespace
		// The namespace of an application of applications would stay empty. Argo CD makes its own.
		if namespace == "" || t.Root.Engine == spec.ArgoCD || !node.Spec.Policy.CreateNamespace || node.Held || len(node.Children) > 0 && !hasObjects[node] {
			continue
		}
		id := object.NamespaceID(node.Cluster, namespace)
		if i, found := positions[id]; !found {
			positions[id] = len(target.Items)
			target.Items = append(target.Items, record.Item{ID: id, APIVersion: "v1", Role: record.Implicit, Paths: []string{node.Path}})
		} else if target.Items[i].Role == record.Implicit {
			target.Items[i].Paths = append(target.Items[i].Paths, node.Path)
		}
	}
	for _, item := range recorded {
		item.Paths = slices.DeleteFunc(slices.Clone(item.Paths), func(path string) bool { return !target.Applications[path].Held })
		i, isWanted := positions[item.ID]
		switch {
		case isWanted:
			// A held application keeps its claim to what it shares, and a namespace that leaves the source its markers.
			target.Items[i].Paths = append(target.Items[i].Paths, item.Paths...)
			if target.Items[i].Role == record.Implicit {
				target.Items[i].Markers = item.Markers
			}
		case len(item.Paths) > 0:
			target.Held = append(target.Held, item)
		}
	}
	return target
}

func itemOf(obj *tree.Object) record.Item {
	item := record.Item{ID: obj.ID, APIVersion: obj.GetAPIVersion(), File: obj.Origin.File, Templated: obj.Templated, Markers: object.MarkersOf(obj.Unstructured), Handling: obj.Handling}
	for _, node := range obj.Claimants {
		item.Paths = append(item.Paths, node.Path)
	}
	if definition, isCRD := object.DefinitionOf(obj.Unstructured); isCRD {
		item.Defines = definition.Kind.String()
	}
	return item
}

func applicationsOf(t *tree.Tree, recorded []record.Item, before record.Applications) record.Applications {
	applications := record.Applications{}
	var held []string
	type place struct{ number, maxUpdate int }
	steps := map[*tree.Node]place{}
	for _, node := range t.Nodes {
		applications[node.Path] = record.Application{
			Identity: node.Identity, File: node.Origin.String(), Markers: node.Markers, Manifest: node.Manifest,
			Policy: t.Root.Policy.Over(node.Spec.Policy), Ignore: node.Spec.IgnoreDifferences,
			Preserves: node.Set != nil && node.Set.PreserveResources, Held: node.Held, Synced: before[node.Path].Synced, Cluster: node.Cluster, Releases: node.Spec.Releases(),
			Reviewed: t.Reviewed[node.Path], Cascades: node.Cascades && t.Root.Engine == spec.ArgoCD,
			Wave: node.Wave, Step: steps[node].number, MaxUpdate: steps[node].maxUpdate, Reverses: node.Set != nil && node.Set.ReverseDeletion,
		}
		for i, step := range node.Steps {
			for _, member := range step.Nodes {
				steps[member] = place{i + 1, step.MaxUpdate}
			}
		}
		if node.Held {
			held = append(held, node.Path)
		}
	}
	inUse := map[string]bool{}
	for _, item := range recorded {
		for _, path := range item.Paths {
			for ; path != ""; path = record.Parent(path) {
				inUse[path] = true
			}
		}
	}
	for path, application := range before {
		if _, stays := applications[path]; stays {
			continue
		}
		application.Held = slices.ContainsFunc(held, func(ancestor string) bool { return record.IsWithin(path, ancestor) })
		application.Gone, application.Spared = !application.Held, t.Root.Spares(path)
		if application.Held || inUse[path] {
			applications[path] = application
		}
	}
	return applications
}

// Removals decides what becomes of the recorded items that the target lacks.
func (t Target) Removals(recorded []record.Item) []prune.Decision {
	if t.tree.Root.Engine == spec.Direct {
		recorded = TakenBack(recorded)
	}
	letGo := slices.Clone(t.tree.Excluded)
	for _, declaration := range t.tree.Declarations {
		letGo = append(letGo, declaration.ID)
	}
	return prune.Decide(prune.Situation{
		Recorded: recorded, Wanted: slices.Concat(t.Items, t.Held), Applications: t.Applications, Unwritten: letGo, ControlNamespace: t.tree.Root.ControlNamespace,
	})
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
	held := slices.DeleteFunc(slices.Clone(before), func(declaration record.Declaration) bool { return !t.Applications[declaration.Path].Held })
	return append(held, t.tree.Declarations...)
}

// TakenBack returns items as the direct engine has them once it has taken them from Argo CD, whose own objects then go.
func TakenBack(items []record.Item) []record.Item {
	items = slices.DeleteFunc(slices.Clone(items), func(item record.Item) bool {
		return item.Handling != record.Handling{} && spec.IsNodeKind(item.GroupKind())
	})
	for i := range items {
		items[i].Handling = record.Handling{}
	}
	return items
}
