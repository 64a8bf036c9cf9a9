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
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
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
	// LeaveDrift reports that self_heal is off and that there is nothing to do but heal.
	LeaveDrift bool
	Warnings   []tree.Warning
}

// Propose sets a rendering against the prior state of a resource, which is the zero
// State for a create. It depends on nothing else, so it gives the same at apply.
func Propose(priorID string, prior State, in Input, rendering *Rendering, display Display) (Proposal, error) {
	memory := prior.Memory
	if err := errors.Join(checkSkipped(rendering.Skipped, memory), checkEmptied(rendering.Tree, memory)); err != nil {
		return Proposal{}, err
	}
	proposal := Proposal{Revisions: rendering.Revisions, RevisionsMayMove: !rendering.Pinned}
	s := newShower(display, prior)
	if err := s.addTree(rendering.Tree); err != nil {
		return Proposal{}, err
	}
	target := TargetOf(rendering.Tree, memory.Items, memory.Applications)
	if err := checkTransition(priorID, memory, in, target); err != nil {
		return Proposal{}, err
	}
	s.keepDigests()
	s.keepHeld(target.Applications)
	proposal.Rendered = s.rendered
	// A hook's object may have a generated name, which no plan has or may print.
	removals := slices.DeleteFunc(target.Removals(memory.Items), func(removal prune.Decision) bool {
		return removal.Role == record.Hooked && removal.Action == prune.Delete
	})
	root := in.Root.Name()
	unignored := unignoredWarnings(memory.Applications, target.Applications)
	proposal.Warnings = slices.Concat(previewWarnings(root, rendering.Previews), rendering.Warnings, rendering.unusedWarnings(in), installHookWarnings(rendering.Tree, prior, proposal.Rendered),
		skippedWarnings(rendering.Skipped, removals), predecessorWarnings(rendering.Tree, memory.Predecessor),
		removalWarnings(root, removals), namespaceWarnings(root, target.Items, memory.Items), unignored, fightWarnings(root, memory.Fights),
		transitionWarnings(priorID, memory, in, rendering, target), s.unpreservedWarnings(root))

	looksSame := maps.Equal(proposal.Rendered, prior.Rendered)
	sameSource := prior.Status != Incomplete && s.digest() == memory.Applied
	if sameSource && slices.Equal(slices.Sorted(maps.Keys(prior.Revisions)), slices.Sorted(maps.Keys(rendering.Revisions))) {
		proposal.Revisions, proposal.RevisionsMayMove = prior.Revisions, false
	}
	work := !sameSource || priorID != in.ID() || in.Root.Engine != memory.Engine || in.Rotation != memory.Rotation || in.Sensitive.digest(memory.Mask) != memory.Sensitive ||
		len(unignored) > 0 || hasNewObjects(target.Items, memory.Items) ||
		slices.ContainsFunc(removals, func(removal prune.Decision) bool { return removal.Action != prune.Leave })
	if proposal.LeaveDrift = !work && !rendering.Nodes[0].Spec.Policy.SelfHeal; proposal.LeaveDrift {
		proposal.Rendered = prior.Rendered
		proposal.Warnings = append(proposal.Warnings, driftWarnings(root, prior.Drift)...)
		return proposal, nil
	}
	if proposal.Converge = work || !looksSame || prior.Status != Synced; proposal.Converge {
		proposal.Warnings = append(proposal.Warnings, rolloutWarnings(rendering.Tree)...)
	}
	return proposal, nil
}

// hasNewObjects finds what looks the same and was never written: an AppProject, once Argo CD is installed.
func hasNewObjects(wanted, recorded []record.Item) bool {
	known := map[object.ID]bool{}
	for _, item := range recorded {
		known[item.ID] = true
	}
	return slices.ContainsFunc(wanted, func(item record.Item) bool { return item.Role == record.Rendered && !known[item.ID] })
}

// checkSkipped keeps a slip in a file from pruning what the file held. Argo CD passes
// over YAML that does not look like Kubernetes, and so do we, unless it once did.
func checkSkipped(skipped []tree.Skipped, memory Memory) (err error) {
	for _, file := range skipped {
		if held, found := heldBy(file, memory); found {
			err = errors.Join(err, &tree.Error{Path: file.Path, Err: hint.With(fmt.Errorf("%w; the file held %s", file.Cause, held),
				"Correct the file, or delete it to prune its objects.")})
		}
	}
	return err
}

// heldBy returns an object or a child that came from a file.
func heldBy(file tree.Skipped, memory Memory) (object.ID, bool) {
	for _, item := range memory.Items {
		if item.File == file.File && item.Role == record.Rendered && slices.Contains(item.Paths, file.Path) {
			return item.ID, true
		}
	}
	for path, child := range memory.Applications {
		if record.Parent(path) == file.Path && !child.Gone && strings.HasPrefix(child.File, file.File+":") {
			return child.Identity, true
		}
	}
	return object.ID{}, false
}

// checkEmptied refuses a set that has had applications and now generates none, and a
// nested application that has had objects and now renders none.
func checkEmptied(t *tree.Tree, memory Memory) error {
	had := map[string]int{}
	for path, application := range memory.Applications {
		if !application.Gone && !t.Root.Spares(path) {
			had[record.Parent(path)]++
		}
	}
	for _, item := range memory.Items {
		for _, path := range item.Paths {
			// A controller's own objects stand for applications, which are counted above.
			if item.Role == record.Rendered && item.HandedTo == spec.Direct && (!item.IsDelegated() || !spec.IsNodeKind(item.GroupKind())) {
				had[path]++
			}
		}
	}
	var errs []error
	for _, node := range t.Nodes {
		if node.Empty != nil && had[node.Path] > 0 {
			errs = append(errs, &tree.Error{Path: node.Path, Err: node.Empty})
		}
		if node.Set != nil && len(node.Children) == 0 && had[node.Path] > 0 && node.Spec.Policy.Prune && !node.Spec.Policy.AllowEmpty {
			errs = append(errs, &tree.Error{Path: node.Path, Err: hint.With(fmt.Errorf("the set generates no applications, and has had %d", had[node.Path]),
				"Check its generators. If it is meant to be empty, set sync_policy.allow_empty: that removes them all.")})
		}
	}
	return errors.Join(errs...)
}
