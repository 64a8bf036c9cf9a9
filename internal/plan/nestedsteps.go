package plan

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// nestedSteps puts each pending node after those that it needs: the nodes that it depends on, and those that apply
// the node itself or what it refers to.
func nestedSteps(t *tree.Tree, pending map[*tree.Node]bool) (steps [][]*tree.Node) {
	nodes, appliers := map[object.ID]*tree.Node{}, map[object.ID]*tree.Node{}
	for _, node := range t.Nodes[1:] {
		nodes[node.Identity] = node
	}
	for _, obj := range t.Objects {
		appliers[obj.ID] = obj.Claimants[0]
	}
	levels := map[*tree.Node]int{}
	var levelOf func(node *tree.Node) int
	levelOf = func(node *tree.Node) int {
		if level, isKnown := levels[node]; isKnown || node == nil || node.Flux == nil {
			return level
		}
		// A node that is reached again on the way counts as needing nothing, which breaks a cycle.
		levels[node] = 0
		level := 0
		for _, id := range node.Flux.DependsOn {
			level = max(level, levelOf(nodes[id]))
		}
		for _, id := range inputsOf(node) {
			level = max(level, levelOf(appliers[id]))
		}
		levels[node] = level + 1
		return level + 1
	}
	for _, node := range t.Nodes[1:] {
		if pending[node] {
			level := levelOf(node)
			steps = append(steps, make([][]*tree.Node, max(0, level-len(steps)))...)
			steps[level-1] = append(steps[level-1], node)
		}
	}
	return slices.DeleteFunc(steps, func(step []*tree.Node) bool { return len(step) == 0 })
}

// inputsOf returns the objects that decide what a node applies, its own among them.
func inputsOf(node *tree.Node) []object.ID {
	return slices.Concat([]object.ID{node.Identity}, node.Flux.Sources, node.Flux.Reads)
}
