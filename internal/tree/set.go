package tree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// generate fills in the children of a set.
func (e *expander) generate(ctx context.Context, n *draftNode) error {
	policy := spec.Policy{Prune: true, SelfHeal: true, AllowEmpty: n.parent != nil && n.parent.Spec.Policy.AllowEmpty}
	n.Spec = spec.Application{Name: n.Set.Name, Policy: e.root.Policy.Over(policy)}
	n.Spec.Policy.Prune = n.Spec.Policy.Prune && n.Set.MayDelete
	set := *n.Set
	set.Namespace = cmp.Or(set.Namespace, e.root.ControlNamespace)
	result, err := appset.Generate(ctx, set, generatorEnvironment{e, n, set.Namespace})
	if err != nil {
		return err
	}
	n.warn(warncode.Generator, result.Warnings...)
	n.leaveOut(result.Gaps...)
	n.Generate = func(ctx context.Context, template spec.SetTemplate) ([]object.Manifest, error) {
		other := set
		other.Template = template
		result, err := appset.Generate(ctx, other, generatorEnvironment{e, n, set.Namespace})
		return result.Applications, err
	}
	for i, manifest := range result.Applications {
		applied := e.env.Applied(n.Path + "/" + manifest.GetName())
		if applied != nil && !set.MayUpdate {
			manifest.Object = runtime.DeepCopyJSON(applied)
		}
		if n.parent != nil {
			manifest.Origin.File = n.Origin.String() + " " + manifest.Origin.File
		}
		generated := manifest.Object
		child := e.addChild(n, manifest)
		if child != nil && !set.MayUpdate {
			child.Manifest = generated
		}
		result.Applications[i] = manifest
	}
	if rollout := appset.RolloutOf(set, result.Applications); rollout != nil {
		n.arrange(rollout)
	}
	return nil
}

// arrange puts the children of a set into the steps of its RollingSync.
func (n *draftNode) arrange(rollout *appset.Rollout) {
	n.warn(warncode.Generator, rollout.Warnings...)
	named := func(names []string) (nodes []*Node) {
		for _, child := range n.children {
			if slices.Contains(names, child.Identity.Name) {
				nodes = append(nodes, child.Node)
			}
		}
		return nodes
	}
	hold := func(nodes []*Node, reason string) {
		for _, node := range nodes {
			node.Held = true
		}
		if len(nodes) > 0 {
			detail := fmt.Sprintf("%s: %s. What they have stays as it is.", reason, Names(nodes))
			n.warn(warncode.HeldApplications, detail)
		}
	}
	halted := false
	for i, step := range rollout.Steps {
		nodes := named(step.Applications)
		if step.MaxUpdate == 0 && len(nodes) > 0 {
			halted = true
		}
		if halted {
			hold(nodes, fmt.Sprintf("A maxUpdate of 0 halts the rolling sync before the applications of step %d", i+1))
		}
		n.Steps = append(n.Steps, Step{Nodes: nodes, MaxUpdate: max(step.MaxUpdate, 1)})
	}
	hold(named(rollout.Unmatched), "These are in no step of the rolling sync")
}

// Names lists the names of nodes.
func Names(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Identity.Name
	}
	return strings.Join(names, ", ")
}
