package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A transition is a change of who has a resource's workloads: another engine, another name under a controller, or
// another application or Helm release of the same tree.

// checkTransition refuses the changes that a controller would carry out by deleting the workloads.
func (c change) checkTransition() error {
	if c.priorID == "" {
		return nil
	}
	was, now := c.prior.Memory.Engine, c.input.Root.Engine
	canTransfer := was.Capabilities().TransfersInPlace && now.Capabilities().TransfersInPlace
	var err error
	switch {
	case was != now && !canTransfer:
		err = fmt.Errorf("the engine cannot change from %s to %s in place", was.Name(), now.Name())
	case was == now && now.Delegates() && c.priorID != c.input.ID():
		err = fmt.Errorf("%s would take %s for another application than %s, and delete the workloads",
			now.Title(), c.input.ID(), c.priorID)
	case !was.Delegates() && now.Delegates():
		return c.checkPasswordsStay()
	default:
		return checkFluxMoves(c.prior.Memory.Items, c.target.Items)
	}
	return hint.With(err, "%s", stepsToMove(c.priorID, was))
}

// checkPasswordsStay refuses to have a controller generate a password anew while the data that it may open stays.
func (c change) checkPasswordsStay() error {
	for _, item := range c.prior.Memory.Items {
		if !item.Data.HasPassword && !item.Data.HasInlinePassword {
			continue
		}
		data := prune.DataBeside(item, c.target.Items)
		isIgnored := len(c.target.Applications.Rules(item)) > 0
		if data != "" && !isIgnored && c.rendersGenerated(item.ID) {
			err := fmt.Errorf("%s would regenerate the value in %s, and it may be the password to %s",
				c.input.Root.Engine.Title(), item.ID, data)
			return hint.With(err, "Give the chart the present value in sensitive_values, "+
				"or list its field in ignore_differences.")
		}
	}
	return nil
}

func (c change) rendersGenerated(id object.ID) bool {
	return slices.ContainsFunc(c.rendering.Objects, func(obj *tree.Object) bool {
		return obj.ID == id &&
			strings.Contains(object.Canonical([]any{obj.Object, object.ContentsOf(obj.Unstructured)}), object.Generated)
	})
}

// stepsToMove says how to get the workloads of a resource to another resource without deleting them.
func stepsToMove(id string, engine spec.Engine) string {
	namespace, _ := record.SplitID(id)
	can := engine.Capabilities()
	opening := "To keep the workloads:"
	if can.Delegates && can.TransfersInPlace {
		opening = fmt.Sprintf(`To keep the workloads, apply with engine = "direct" first, `+
			"which any name and %s can follow. Or:", can.Title)
	}
	return strings.Join([]string{
		opening,
		"1. Replace the block by a removed block with lifecycle { destroy = false }, and apply.",
		strings.TrimSpace(fmt.Sprintf("2. Delete the Secret %s in %s. %s", store.Name(id), namespace, can.HowToOrphan)),
		"3. Add the new block, with adopt = true, and apply.",
	}, "\n")
}

// applicationMoves returns the objects that a controller may delete because they go from one application to another.
// The items are as they were recorded.
func applicationMoves(recorded []record.Item, target Target) (moves []record.Item) {
	wantedPaths := map[object.ID][]string{}
	for _, item := range target.Items {
		if item.IsDelegated() {
			wantedPaths[item.ID] = item.Paths
		}
	}
	for _, item := range recorded {
		now := wantedPaths[item.ID]
		// An object of a Helm release goes by its release, whatever its application.
		if now == nil || !item.IsDelegated() || item.Release.Object != "" {
			continue
		}
		if slices.ContainsFunc(item.Paths, func(path string) bool { return slices.Contains(now, path) }) {
			continue
		}
		decision := prune.Situation{Applications: target.Applications}.DecideOne(item)
		if decision.Action == prune.Delete {
			moves = append(moves, item)
		}
	}
	return moves
}

// transitionWarnings say what a transition does beyond what the objects show.
func (c change) transitionWarnings() []tree.Warning {
	root, memory := c.input.Root, c.prior.Memory
	warnings := releaseMoveWarnings(root.Name(), memory.Items, c.target.Items)
	warn := func(code warncode.Code, detail string) {
		warnings = append(warnings, tree.Warning{Path: root.Name(), Code: code, Detail: detail})
	}
	for _, item := range applicationMoves(memory.Items, c.target) {
		warn(warncode.MayRecreate, fmt.Sprintf("%s leaves the application %s. "+
			"%s may delete it, with all that it holds, before the other application has taken it.",
			item.ID, item.Paths[0], item.AppliedBy.Title()))
	}
	changesEngine := c.priorID != "" && memory.Engine != root.Engine
	if changesEngine && c.rendering.usage.Generates() {
		if root.Engine.Delegates() {
			warn(warncode.GeneratedChange, "From now on "+root.Engine.Title()+
				" makes the values that charts generate, and regenerates them. Give passwords in sensitive_values first.")
		} else {
			warn(warncode.CertificatesChange, "The passwords that "+memory.Engine.Title()+
				" has generated stay. A certificate or a key that its chart does not look up is regenerated.")
		}
	}
	if !root.Engine.Delegates() && root.Policy.Automates() {
		warn(warncode.FieldWithoutEffect,
			`sync_policy.automated needs a controller. Under engine = "direct" only an apply changes the cluster.`)
	}
	return warnings
}
