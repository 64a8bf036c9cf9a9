package plan

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Proposal is what applying a rendering would do.
type Proposal struct {
	Rendered  map[string]string
	Revisions map[string]string
	// RevisionsMayMove reports that the apply may resolve other revisions than these.
	RevisionsMayMove bool
	// Converge reports that the cluster has to change.
	Converge bool
	// LeaveDrift reports that self_heal is off and that healing is all there is to do.
	LeaveDrift bool
	Warnings   []tree.Warning
}

// Propose sets a rendering against the prior state of a resource, which is the zero
// State for a create. It depends on nothing else, so it gives the same at apply.
func Propose(priorID string, prior State, in Input, rendering *Rendering, display Display) (Proposal, error) {
	memory := prior.Memory
	proposal := Proposal{Rendered: map[string]string{}, Revisions: rendering.Revisions, RevisionsMayMove: !rendering.Pinned}
	skipped, err := checkSkipped(rendering.Skipped, memory.Items)
	if err != nil {
		return Proposal{}, err
	}
	s := shower{Display: display, mask: memory.Mask, prior: prior.Rendered}
	rendered := map[string]map[string]any{}
	for _, obj := range rendering.Objects {
		for _, application := range obj.Claimants {
			key := obj.ID.Key(application.Path)
			rendered[key] = obj.Object
			if proposal.Rendered[key], err = s.show(key, obj.Object, obj.Ignore(), memory.Managed[obj.ID.String()]); err != nil {
				return Proposal{}, err
			}
		}
	}
	controlNamespace, _ := record.SplitID(in.ID)
	applications := ApplicationsOf(rendering.Tree)
	removals := prune.Decide(prune.Situation{
		Recorded: memory.Items, Wanted: Wanted(rendering.Tree), Applications: applications, ControlNamespace: controlNamespace,
	})
	root := rendering.Applications[0].Path
	proposal.Warnings = slices.Concat(rendering.Warnings, skipped, removalWarnings(root, removals), unignoredWarnings(memory.Applications, applications))

	looksSame := maps.Equal(proposal.Rendered, prior.Rendered)
	sameSource := memory.Mask.Digest(rendered) == memory.Applied || looksSame && prior.Status == Synced
	if sameSource && slices.Equal(slices.Sorted(maps.Keys(prior.Revisions)), slices.Sorted(maps.Keys(rendering.Revisions))) {
		proposal.Revisions, proposal.RevisionsMayMove = prior.Revisions, false
	}
	work := !sameSource || priorID != in.ID || prior.Status == Incomplete ||
		slices.ContainsFunc(removals, func(removal prune.Decision) bool { return removal.Action != prune.Leave })
	if !work && prior.Status == Drifted && !in.Root.Policy.SelfHeal {
		proposal.Rendered, proposal.LeaveDrift = prior.Rendered, true
		proposal.Warnings = append(proposal.Warnings, tree.Warning{
			Path: root, Summary: "Drift is left as it is",
			Detail: strings.Join(prior.Drift, "\n") + "\n\nsync_policy.self_heal is off. The next change to the application's objects undoes this drift too.",
		})
		return proposal, nil
	}
	proposal.Converge = work || !looksSame || prior.Status != Synced
	return proposal, nil
}

// checkSkipped keeps a slip in a file from pruning what the file held. Argo CD passes
// over YAML that does not look like Kubernetes, and so do we, unless it once did.
func checkSkipped(skipped []tree.Skipped, recorded []record.Item) ([]tree.Warning, error) {
	var warnings []tree.Warning
	for _, file := range skipped {
		if i := slices.IndexFunc(recorded, func(item record.Item) bool {
			return item.File == file.File && item.Role == record.Rendered && slices.Contains(item.Paths, file.Path)
		}); i >= 0 {
			return nil, &tree.Error{Path: file.Path, Err: hint.With(fmt.Errorf("%w; the file held %s", file.Cause, recorded[i].ID),
				"Correct the file, or delete it to prune its objects.")}
		}
		if !errors.Is(file.Cause, object.ErrNoKind) {
			warnings = append(warnings, tree.Warning{
				Path: file.Path, Summary: "A file is skipped",
				Detail: fmt.Sprintf("%v. It does not look like a Kubernetes object, so it is skipped, as in Argo CD.", file.Cause),
			})
		}
	}
	return warnings, nil
}

// DestroyWarnings says where destroying a resource differs from removing its rendered map.
func DestroyWarnings(id string, memory Memory) []tree.Warning {
	controlNamespace, name := record.SplitID(id)
	return removalWarnings(name, prune.Decide(prune.Situation{
		Recorded: memory.Items, Destroy: true, Applications: memory.Applications, ControlNamespace: controlNamespace,
	}))
}

// removalWarnings names what leaves the rendered map and stays in the cluster, and the reverse.
func removalWarnings(path string, removals []prune.Decision) []tree.Warning {
	var staying, unlisted []string
	for _, removal := range removals {
		if removal.Action != prune.Delete {
			staying = append(staying, removal.String())
		} else if removal.Role != record.Rendered {
			unlisted = append(unlisted, removal.ID.String())
		}
	}
	var warnings []tree.Warning
	if len(staying) > 0 {
		warnings = append(warnings, tree.Warning{Path: path, Summary: "Some objects stay in the cluster", Detail: strings.Join(staying, "\n")})
	}
	if len(unlisted) > 0 {
		warnings = append(warnings, tree.Warning{
			Path: path, Summary: "More objects will be deleted",
			Detail: "These are in the record and no longer, or never, in rendered:\n" + strings.Join(unlisted, "\n"),
		})
	}
	return warnings
}

// unignoredWarnings covers what the diff cannot: state does not follow ignored fields.
func unignoredWarnings(before, after record.Applications) []tree.Warning {
	var warnings []tree.Warning
	for _, path := range slices.Sorted(maps.Keys(after)) {
		for _, rule := range before[path].Ignore {
			if !slices.ContainsFunc(after[path].Ignore, func(kept spec.IgnoreDifference) bool { return reflect.DeepEqual(kept, rule) }) {
				warnings = append(warnings, tree.Warning{
					Path: path, Summary: "An ignore rule is gone",
					Detail: fmt.Sprintf("Fields that only this rule covered go back to the source's values, whatever they are in the cluster: %s", object.Canonical(rule)),
				})
			}
		}
	}
	return warnings
}
