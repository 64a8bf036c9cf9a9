package cli

import (
	"cmp"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/chartvalue"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// addFacts gives a report what the rendered maps do not tell: which commits are compared, for which Kubernetes, and
// which Helm values their charts have dropped.
func (c *diffCommand) addFacts(input *report.Input, base, target *side) {
	if base.commit != "" {
		after := cmp.Or(target.commit, target.String())
		compared := report.Revision{Source: "this repository", Before: base.commit, After: after}
		input.Revisions = append([]report.Revision{compared}, input.Revisions...)
	}
	for i := range input.Trees {
		input.Trees[i].KubeVersion = c.rendering.kubeVersion
	}
	for _, pair := range pairRoots(base.forest, target.forest) {
		input.DroppedValues = append(input.DroppedValues, pair.droppedValues()...)
	}
}

func (p rootPair) droppedValues() (items []report.Item) {
	isRendered := func(r *root) bool { return r != nil && r.rendering != nil }
	if !isRendered(p.before) || !isRendered(p.after) {
		return nil
	}
	known := map[string][]chartvalue.Key{}
	for _, node := range p.before.rendering.Nodes {
		known[node.Path] = node.ValueUsage().Known
	}
	for _, node := range p.after.rendering.Nodes {
		for _, sentence := range node.ValueUsage().Dropped(known[node.Path]) {
			items = append(items, report.Item{Subject: node.Path, Text: sentence})
		}
	}
	return items
}
