package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// warnings say what the diff of the rendered map cannot.
func (c change) warnings(rendered *renderedMap) []tree.Warning {
	root, memory := c.input.Root.Name(), c.prior.Memory
	return slices.Concat(
		previewWarnings(root, c.rendering.Previews),
		c.rendering.Warnings,
		unusedSensitiveWarnings(c.input, c.rendering.usage),
		renewalWarnings(c.rendering.usage),
		installHookWarnings(c.rendering.Tree, c.prior, rendered.entries),
		skippedWarnings(c.rendering.Skipped, c.removals),
		predecessorWarnings(c.rendering.Tree, memory),
		removalWarnings(root, c.removals),
		namespaceWarnings(root, c.target.Items, memory.Items),
		unignoredWarnings(memory.Applications, c.target.Applications),
		droppedValueWarnings(c.rendering.Tree, memory.Applications),
		fightWarnings(root, memory.Fights),
		c.transitionWarnings(),
		unpreservedWarnings(root, rendered.unpreserved),
	)
}

// DestroyWarnings says where destroying a resource differs from removing its rendered map.
func DestroyWarnings(id string, memory Memory) []tree.Warning {
	controlNamespace, name := record.SplitID(id)
	orphans := orphanWarnings(memory.Nested, func(string) bool { return true })
	return append(orphans, removalWarnings(name, prune.Decide(prune.Situation{
		Recorded: memory.Items, Destroy: true, Applications: memory.Applications, ControlNamespace: controlNamespace,
	}))...)
}

// removalWarnings names what leaves the rendered map and stays in the cluster, and what is deleted and was not in it.
func removalWarnings(path string, removals []prune.Decision) (warnings []tree.Warning) {
	warn := func(code warncode.Code, detail string) {
		warnings = append(warnings, tree.Warning{Path: path, Code: code, Detail: detail})
	}
	for _, removal := range removals {
		switch {
		case removal.Action != prune.Delete:
			warn(warncode.ObjectsStay, removal.String())
		case removal.Reason != "":
			warn(warncode.ControllerDeletesData, removal.ID.String()+": "+removal.Reason+".")
		case removal.Role == record.Left || removal.Role == record.Implicit:
			warn(warncode.DeletesMore, removal.ID.String()+" is in the record, and not in rendered.")
		}
	}
	return warnings
}

// unignoredWarnings names the ignore rules that are gone. State does not follow ignored fields, so the diff cannot
// show them being reset.
func unignoredWarnings(before, after record.Applications) (warnings []tree.Warning) {
	for _, path := range slices.Sorted(maps.Keys(after)) {
		for _, rule := range before[path].Ignore {
			text := object.Canonical(rule)
			isSame := func(kept spec.IgnoreDifference) bool { return object.Canonical(kept) == text }
			if !slices.ContainsFunc(after[path].Ignore, isSame) {
				warnings = append(warnings, tree.Warning{
					Path: path, Code: warncode.IgnoreRuleGone,
					Detail: "Fields that only this rule covered go back to the source's values, " +
						"whatever they are in the cluster: " + text,
				})
			}
		}
	}
	return warnings
}

// droppedValueWarnings starts each sentence with its application's path, which a report reads back.
func droppedValueWarnings(t *tree.Tree, before record.Applications) (warnings []tree.Warning) {
	for _, node := range t.Nodes {
		for _, sentence := range node.ValueUsage().Dropped(before[node.Path].KnownValues) {
			warnings = append(warnings, tree.Warning{
				Path: node.Path, Code: warncode.ValueDropped, Detail: node.Path + " " + sentence + ".",
			})
		}
	}
	return warnings
}

func previewWarnings(path string, previews []pin.Override) (warnings []tree.Warning) {
	for _, override := range previews {
		consequence := ", so this plan cannot be applied."
		if override.AllowApply {
			consequence = ", and allow_apply lets that be applied."
		}
		warnings = append(warnings, tree.Warning{
			Path: path, Code: warncode.SourceOverridden, Detail: override.String() + consequence,
		})
	}
	return warnings
}

// rolloutWarnings lists the steps of each RollingSync.
func rolloutWarnings(t *tree.Tree) (warnings []tree.Warning) {
	for _, node := range t.Nodes {
		var lines []string
		for i, step := range node.Steps {
			line := fmt.Sprintf("Step %d: %s", i+1, tree.Names(step.Nodes))
			switch {
			case len(step.Nodes) == 0:
				line += "no application"
			case step.Nodes[0].Held:
				line += " (halted)"
			case step.MaxUpdate < len(step.Nodes):
				line += fmt.Sprintf(" (%d at a time)", step.MaxUpdate)
			}
			lines = append(lines, line)
		}
		if len(lines) > 0 {
			warnings = append(warnings, tree.Warning{
				Path: node.Path, Code: warncode.RolloutSteps, Detail: strings.Join(lines, "\n"),
			})
		}
	}
	return warnings
}

// skippedWarnings names skipped files. A file without a kind is usual, and is named only if it may be why an object
// is removed.
func skippedWarnings(skipped []tree.Skipped, removals []prune.Decision) (warnings []tree.Warning) {
	for _, file := range skipped {
		isBelowFile := func(path string) bool { return record.IsWithin(path, file.Path) }
		mayRemove := slices.ContainsFunc(removals, func(removal prune.Decision) bool {
			return removal.Role == record.Rendered && slices.ContainsFunc(removal.Paths, isBelowFile)
		})
		if mayRemove || !errors.Is(file.Cause, object.ErrNoKind) {
			warnings = append(warnings, tree.Warning{
				Path: file.Path, Code: warncode.FileSkipped,
				Detail: fmt.Sprintf("%v. It does not look like a Kubernetes object, so it is skipped, as in Argo CD.",
					file.Cause),
			})
		}
	}
	return warnings
}

// namespaceWarnings names the namespaces that leave the rendered map and stay as destinations.
func namespaceWarnings(path string, wanted, recorded []record.Item) (warnings []tree.Warning) {
	for _, item := range wanted {
		wasRendered := func(was record.Item) bool { return was.ID == item.ID && was.Role == record.Rendered }
		if item.Role == record.Implicit && slices.ContainsFunc(recorded, wasRendered) {
			warnings = append(warnings, tree.Warning{
				Path: path, Code: warncode.ObjectsStay,
				Detail: item.ID.String() + " has left the source and stays as it is, since it is a destination.",
			})
		}
	}
	return warnings
}

func driftWarnings(path string, sentences []string) []tree.Warning {
	if len(sentences) == 0 {
		return nil
	}
	return []tree.Warning{{
		Path: path, Code: warncode.DriftLeft,
		Detail: strings.Join(sentences, "\n") +
			"\n\nsync_policy.self_heal is off. The next change to the application's objects undoes this drift too.",
	}}
}

func unusedSensitiveWarnings(in Input, usage hidden.Usage) []tree.Warning {
	if usage.UsedSensitive || in.Sensitive.IsEmpty() {
		return nil
	}
	return []tree.Warning{{
		Path: in.Root.Name(), Code: warncode.SensitiveUnused,
		Detail: "They lie over the resource's own Helm sources, and it has none. " +
			"Nested applications get them only if a chart passes them on.",
	}}
}

// installHookWarnings names the hooks that change and that run only at an install, which is past.
func installHookWarnings(t *tree.Tree, prior State, rendered map[string]string) (warnings []tree.Warning) {
	for _, hook := range t.Hooks {
		path := hook.Claimants[0].Path
		key := prior.Memory.shownMask().ShownID(hook.ID).Key(path)
		before, isKnown := prior.Rendered[key]
		isChanged := isKnown && before != rendered[key]
		if isChanged && prior.Memory.Applications[path].IsInstalled() && runsOnlyAtInstall(hook) {
			warnings = append(warnings, tree.Warning{
				Path: path, Code: warncode.InstallHookChanged,
				Detail: hook.ID.String() + " runs only at an install, so the cluster does not get this change.",
			})
		}
	}
	return warnings
}

func runsOnlyAtInstall(hook *tree.Object) bool {
	if hook.AppliedBy.Capabilities().RepeatsInstallHooks || object.HasArgoHook(hook.Unstructured) {
		return false
	}
	return !object.RunsAt(hook.Unstructured, object.PreUpgrade, object.PostUpgrade, object.PreDelete, object.PostDelete)
}
