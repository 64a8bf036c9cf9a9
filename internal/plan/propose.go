package plan

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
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
	// Takeover is set by Run.TakeOver.
	Takeover Takeover
}

// change is a rendering beside the prior state of its resource.
type change struct {
	// priorID is empty for a create.
	priorID   string
	prior     State
	input     Input
	rendering *Rendering
	target    Target
	// removals are what becomes of the recorded objects that the rendering lacks.
	removals []prune.Decision
}

func newChange(priorID string, prior State, in Input, rendering *Rendering) change {
	target := TargetOf(rendering.Tree, prior.Memory.Items, prior.Memory.Applications)
	// A hook's object may have a generated name, which no plan has or may print.
	removals := slices.DeleteFunc(target.Removals(prior.Memory.Items), func(removal prune.Decision) bool {
		return removal.Role == record.Hooked && removal.Action == prune.Delete
	})
	return change{priorID: priorID, prior: prior, input: in, rendering: rendering, target: target, removals: removals}
}

// Propose sets a rendering against the prior state of a resource, which is the zero
// State for a create. It depends on nothing else, so it gives the same at apply.
func Propose(priorID string, prior State, in Input, rendering *Rendering, display Display) (Proposal, error) {
	err := errors.Join(checkSkipped(rendering.Skipped, prior.Memory), checkEmptied(rendering.Tree, prior.Memory))
	if err != nil {
		return Proposal{}, err
	}
	rendered := newRenderedMap(display, prior)
	if err := rendered.addTree(rendering.Tree); err != nil {
		return Proposal{}, err
	}
	c := newChange(priorID, prior, in, rendering)
	if err := c.checkTransition(); err != nil {
		return Proposal{}, err
	}
	// The compact form is no way out, since a refresh spells out whatever a commit changes.
	tooLarge := checkStateSize(rendered.entries, in.Root)
	rendered.entries = withDigestsOf(rendered.entries, prior.Rendered)
	rendered.keepHeld(c.target.Applications)
	proposal := Proposal{
		Rendered: rendered.entries, Revisions: rendering.Revisions, Warnings: c.warnings(rendered),
	}
	// Without a key the mask shows no change of a secret value, so only a known revision can stop the apply of one.
	proposal.RevisionsMayMove = !rendering.Pinned && (prior.Memory.Mask.Key != nil || !fetchesSecrets(rendering.Tree))

	isApplied := prior.Status != Incomplete && rendered.digest() == prior.Memory.Applied
	if isApplied && haveSameKeys(prior.Revisions, rendering.Revisions) {
		// A commit that changes no object is no change.
		proposal.Revisions = prior.Revisions
		proposal.RevisionsMayMove = false
	}
	hasWork := !isApplied || c.hasUnshownWork()
	if !isApplied && tooLarge != nil {
		return Proposal{}, tooLarge
	}
	if !hasWork && !rendering.Nodes[0].Spec.Policy.SelfHeal {
		proposal.LeaveDrift = true
		proposal.Rendered = prior.Rendered
		proposal.Warnings = append(proposal.Warnings, driftWarnings(in.Root.Name(), prior.Drift)...)
		return proposal, nil
	}
	hasDrift := prior.Status != Synced || !maps.Equal(proposal.Rendered, prior.Rendered)
	proposal.Converge = hasWork || hasDrift
	if proposal.Converge {
		proposal.Warnings = append(proposal.Warnings, rolloutWarnings(rendering.Tree)...)
	}
	return proposal, nil
}

// fetchesSecrets reports whether a repository may have given a tree a value that the plan masks.
func fetchesSecrets(t *tree.Tree) bool {
	root := t.Nodes[0]
	// The manifests of a source do not include inline objects, which the root has from the configuration.
	for _, source := range root.Sources {
		if slices.ContainsFunc(source.Manifests, hasMaskedValue) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(t.Objects, t.Hooks), func(obj *tree.Object) bool {
		return obj.Claimants[0].Path != root.Path && hasMaskedValue(obj.Manifest)
	})
}

// UnpinnedSecrets returns the manifests with masked values of the applications that read a plain directory.
func (r *Rendering) UnpinnedSecrets() (manifests []any) {
	isUnpinned := func(source render.Resolved) bool { return source.Tool != "" && source.Revision == "" }
	for _, obj := range slices.Concat(r.Objects, r.Hooks) {
		if slices.ContainsFunc(obj.Claimants[0].Sources, isUnpinned) && hasMaskedValue(obj.Manifest) {
			manifests = append(manifests, obj.Object)
		}
	}
	return manifests
}

func hasMaskedValue(manifest object.Manifest) bool {
	masked := manifest.DeepCopy()
	names := object.HashedNames{}.With("", manifest.Object, manifest.Templated)
	object.Mask{}.Hiding(names).Conceal("", masked)
	return strings.Contains(object.Canonical(masked.Object), object.Sensitive)
}

// hasUnshownWork reports whether an apply has work to do even if the rendered map is the one that was last applied.
func (c change) hasUnshownWork() bool {
	memory := c.prior.Memory
	isRenamed := c.priorID != c.input.ID()
	changesEngine := c.input.Root.Engine != memory.Engine
	changesSecrets := c.input.Rotation != memory.Rotation || changesHiddenValues(c.input, memory, c.rendering)
	if isRenamed || changesEngine || changesSecrets {
		return true
	}
	removesObjects := slices.ContainsFunc(c.removals, func(removal prune.Decision) bool {
		return removal.Action != prune.Leave
	})
	dropsIgnoreRule := len(unignoredWarnings(memory.Applications, c.target.Applications)) > 0
	return removesObjects || dropsIgnoreRule || hasNewObjects(c.target.Items, memory.Items)
}

// hasNewObjects reports whether an object has to be written for the first time. Its entry may be in the rendered map
// already: an AppProject is only shown until Argo CD is installed.
func hasNewObjects(wanted, recorded []record.Item) bool {
	known := map[object.ID]bool{}
	for _, item := range recorded {
		known[item.ID] = true
	}
	return slices.ContainsFunc(wanted, func(item record.Item) bool {
		return item.Role == record.Rendered && !known[item.ID]
	})
}
