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
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// The warnings here say what a plan's diff cannot.

// DestroyWarnings says where destroying a resource differs from removing its rendered map.
func DestroyWarnings(id string, memory Memory) []tree.Warning {
	controlNamespace, name := record.SplitID(id)
	return removalWarnings(name, prune.Decide(prune.Situation{
		Recorded: memory.Items, Destroy: true, Applications: memory.Applications, ControlNamespace: controlNamespace,
	}))
}

// removalWarnings names what leaves the rendered map and stays in the cluster, and the reverse.
func removalWarnings(path string, removals []prune.Decision) []tree.Warning {
	var warnings []tree.Warning
	for _, removal := range removals {
		if removal.Action != prune.Delete {
			warnings = append(warnings, tree.Warning{Path: path, Summary: "Some objects stay in the cluster", Detail: removal.String()})
		} else if removal.Reason != "" {
			warnings = append(warnings, tree.Warning{Path: path, Summary: "The controller will delete data", Detail: removal.ID.String() + ": " + removal.Reason + "."})
		} else if removal.Role == record.Left || removal.Role == record.Implicit {
			warnings = append(warnings, tree.Warning{
				Path: path, Summary: "More objects will be deleted", Detail: removal.ID.String() + " is in the record, and not in rendered.",
			})
		}
	}
	return warnings
}

// State does not follow ignored fields, so the diff cannot show them being reset.
func unignoredWarnings(before, after record.Applications) []tree.Warning {
	var warnings []tree.Warning
	for _, path := range slices.Sorted(maps.Keys(after)) {
		for _, rule := range before[path].Ignore {
			if !slices.ContainsFunc(after[path].Ignore, func(kept spec.IgnoreDifference) bool { return object.Canonical(kept) == object.Canonical(rule) }) {
				warnings = append(warnings, tree.Warning{
					Path: path, Summary: "An ignore rule is gone",
					Detail: "Fields that only this rule covered go back to the source's values, whatever they are in the cluster: " + object.Canonical(rule),
				})
			}
		}
	}
	return warnings
}

func previewWarnings(path string, previews []Override) []tree.Warning {
	var warnings []tree.Warning
	for _, override := range previews {
		consequence := ", so this plan cannot be applied."
		if override.AllowApply {
			consequence = ", and allow_apply lets that be applied."
		}
		warnings = append(warnings, tree.Warning{Path: path, Summary: "A source is overridden", Detail: override.String() + consequence})
	}
	return warnings
}

func rolloutWarnings(t *tree.Tree) []tree.Warning {
	var warnings []tree.Warning
	for _, node := range t.Nodes {
		var lines []string
		for i, step := range node.Steps {
			line := fmt.Sprintf("Step %d: %s", i+1, tree.Names(step.Nodes))
			if len(step.Nodes) == 0 {
				line += "no application"
			} else if step.Nodes[0].Held {
				line += " (halted)"
			} else if step.MaxUpdate < len(step.Nodes) {
				line += fmt.Sprintf(" (%d at a time)", step.MaxUpdate)
			}
			lines = append(lines, line)
		}
		if len(lines) > 0 {
			warnings = append(warnings, tree.Warning{Path: node.Path, Summary: "The apply goes in steps", Detail: strings.Join(lines, "\n")})
		}
	}
	return warnings
}

// A file without a kind is usual, and worth a word only where it may be why something is removed.
func skippedWarnings(skipped []tree.Skipped, removals []prune.Decision) []tree.Warning {
	var warnings []tree.Warning
	for _, file := range skipped {
		removes := slices.ContainsFunc(removals, func(removal prune.Decision) bool {
			return removal.Role == record.Rendered && slices.ContainsFunc(removal.Paths, func(path string) bool { return record.IsWithin(path, file.Path) })
		})
		if removes || !errors.Is(file.Cause, object.ErrNoKind) {
			warnings = append(warnings, tree.Warning{
				Path: file.Path, Summary: "A file is skipped",
				Detail: fmt.Sprintf("%v. It does not look like a Kubernetes object, so it is skipped, as in Argo CD.", file.Cause),
			})
		}
	}
	return warnings
}

func namespaceWarnings(path string, wanted, recorded []record.Item) []tree.Warning {
	var warnings []tree.Warning
	for _, item := range wanted {
		if item.Role == record.Implicit && slices.ContainsFunc(recorded, func(was record.Item) bool { return was.ID == item.ID && was.Role == record.Rendered }) {
			warnings = append(warnings, tree.Warning{
				Path: path, Summary: "Some objects stay in the cluster",
				Detail: item.ID.String() + " has left the source and stays as it is, since it is a destination.",
			})
		}
	}
	return warnings
}

func driftWarnings(path string, drift []string) []tree.Warning {
	if len(drift) == 0 {
		return nil
	}
	return []tree.Warning{{
		Path: path, Summary: "Drift is left as it is",
		Detail: strings.Join(drift, "\n") + "\n\nsync_policy.self_heal is off. The next change to the application's objects undoes this drift too.",
	}}
}

func (r *Rendering) unusedWarnings(in Input) []tree.Warning {
	if r.secrecy.usedSensitive || in.Sensitive.Values == nil && in.Sensitive.WriteOnlyShape == nil {
		return nil
	}
	return []tree.Warning{{
		Path: in.Root.Name(), Summary: "The sensitive values are not used",
		Detail: "They lie over the resource's own Helm sources, and it has none. Nested applications get them only if a chart passes them on.",
	}}
}

func installHookWarnings(t *tree.Tree, prior State, rendered map[string]string) []tree.Warning {
	var warnings []tree.Warning
	for _, hook := range t.Hooks {
		if hook.AppliedBy == spec.ArgoCD {
			// It runs install hooks at every sync.
			continue
		}
		path := hook.Claimants[0].Path
		before, isKnown := prior.Rendered[hook.ID.Key(path)]
		if isKnown && before != rendered[hook.ID.Key(path)] && prior.Memory.Applications[path].IsInstalled() &&
			!object.RunsAt(hook.Unstructured, object.PreUpgrade, object.PostUpgrade, object.PreDelete, object.PostDelete) && !object.HasArgoHook(hook.Unstructured) {
			warnings = append(warnings, tree.Warning{
				Path: path, Summary: "A changed hook will not run",
				Detail: hook.ID.String() + " runs only at an install, so the cluster does not get this change.",
			})
		}
	}
	return warnings
}
