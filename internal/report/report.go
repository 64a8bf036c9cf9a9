// Package report tells a reviewer what changes between two rendered trees. Compare
// makes the one change model, which package format writes.
package report

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Input is all that a report is made from.
type Input struct {
	Trees []Tree
	// HasFailed reports that Terraform's plan has stopped at an error.
	HasFailed bool
	// Unknown are warnings about the objects that a plan does not have.
	Unknown []Item
	// NotCompared is what either side has not rendered.
	NotCompared []gap.Gap
	// Warnings say why the report may not be the whole truth.
	Warnings []Item
	Notes    []Item
	// Unapplied are warnings, by application, that its changes may not take effect. They show only beside a change.
	Unapplied []Item
	// Conflicts are sentences about what is defined twice.
	Conflicts []string
	Revisions []Revision
	// DroppedValues are sentences about the Helm values that a chart no longer has, by application.
	DroppedValues []Item
	// Logged holds the lines of the plan's own warnings.
	Logged map[warncode.Code][]Item
}

// Tree is one resource or root on both sides. Its maps are like a resource's rendered.
type Tree struct {
	// Address is that of the resource, or the file of the root.
	Address string
	// Root decides which objects are spared when they leave. Its manifests are never printed.
	Root tree.Root
	// Unconfigured reports that a resource's sync_policy may still be laid over Root.
	Unconfigured bool
	// Engine is SomeEngine if the plan does not tell.
	Engine spec.Engine
	// KubeVersion is the version of Kubernetes that the tree is for, if that is stated.
	KubeVersion string
	// Standalone marks a resource that is one Secret, and no application.
	Standalone bool
	// Patch marks a resource that is some fields of another's object.
	Patch bool

	Before, After map[string]string
	// Drift holds the sentences about Before, and Applied the entries as they were before they drifted.
	Drift   []string
	Applied map[string]string
	// LeavesDrift reports that the apply does not undo it.
	LeavesDrift bool
	// Destroys reports that Before is destroyed, before After is made if there is one.
	Destroys bool
	// Bootstrap reports bootstrap_only: the objects of Before have been left to their next owner.
	Bootstrap bool
	// Borrowed are the keys in Before of the objects that are given back, and never deleted.
	Borrowed []string

	// An object can move to another tree that has the same Connection and Adopts.
	Connection string
	Adopts     bool
	// Adopted holds the objects of After that exist already, with the fields that the apply changes.
	Adopted map[object.ID][]adopt.Overwrite
	// Orphaned holds the reasons that the log gives for orphaning objects of Before. Some of them, such as a password
	// to old data, are known only to private state.
	Orphaned map[object.ID]string
}

// SomeEngine stands for an engine that the plan does not name, and so for any.
const SomeEngine spec.Engine = "unknown"

// Options choose what a report holds.
type Options struct {
	Title string
	// Context is the number of unchanged lines around a change.
	Context int
	// Applications are globs of names or paths, and Selector is for an Application's
	// labels. An application that they select brings all below it.
	Applications []string
	Selector     labels.Selector
	IgnoreKinds  Kinds
	IgnoreLines  []*regexp.Regexp
}

// Report is the change model.
type Report struct {
	Title     string
	HasFailed bool
	// Applications holds those that change and their ancestors, each before its children.
	Applications []*Application
	Unknown      []Item
	NotCompared  []gap.Gap
	Warnings     []Item
	Logged       map[warncode.Code][]Item
	Notes        []Item
	Conflicts    []string
	Revisions    []Revision
	Images       []Image
	Risks        []Risk
	// Context is the number of unchanged lines around a change.
	Context int
	// Unchanged counts applications, and Hidden the changes that the options leave out.
	Unchanged, Hidden int
}

// HasChanges reports whether there is anything to review: a change, drift, a conflict, a risk, a warning,
// or something that is not compared.
func (r *Report) HasChanges() bool {
	return len(r.Applications)+len(r.Logged) > 0 || r.IsInDoubt()
}

// IsInDoubt reports whether more may happen than Applications shows.
func (r *Report) IsInDoubt() bool {
	for code := range r.Logged {
		// A move that is not compared in full has a second warning.
		if code != warncode.MoveIn {
			return true
		}
	}
	return len(r.Warnings)+len(r.Unknown)+len(r.NotCompared)+len(r.Conflicts)+len(r.Risks) > 0
}

// Item is one line of a list. Any of its text may come from a manifest.
type Item struct{ Subject, Text string }

// Action is what happens to an object or an application.
type Action string

// The actions. An application is only added, changed, renamed, removed or unchanged.
const (
	Unchanged Action = "unchanged"
	Added     Action = "added"
	Changed   Action = "changed"
	Renamed   Action = "renamed"
	Moved     Action = "moved"
	Rerun     Action = "runs again"
	Drifted   Action = "drifted"
	Recreated Action = "re-created"
	// An Adopted object exists already, and stays as it is. One that is overwritten is Changed.
	Adopted Action = "adopted"
	// A Removed object leaves the tree, and was never in a cluster or is in another application too.
	Removed Action = "removed"
	// A Kept object leaves the tree and stays in the cluster.
	Kept    Action = "kept"
	Deleted Action = "deleted"
)

// The kinds of the nodes that are no applications.
const (
	kindSet    = "set"
	kindPatch  = "patch"
	kindSecret = "Secret"
)

// Application is one node of a tree.
type Application struct {
	Path string
	// Label is the path, and the address where two trees have that path.
	Label string
	// Kind is empty for an application, and otherwise says what the node is.
	Kind    string
	Address string
	Action  Action
	// Former is its path before a rename.
	Former  string
	Changes []*Change

	kubeVersion string
}

// Change is what happens to one object of an application.
type Change struct {
	ID          object.ID
	Application *Application
	// Number counts the report's changes from 1.
	Number int
	Action Action
	// Note is a phrase that explains the action.
	Note string
	// Before and After are the object, masked. Each is nil if its side lacks the object, and both if one is not known.
	Before, After map[string]any
	// Diff is the change in the source.
	Diff diff.Diff
	// Overwrites counts the fields that an adoption changes. Diff then starts from the cluster.
	Overwrites int
	// Drift says what was done in the cluster. DriftDiff goes from there to what was applied.
	Drift       []string
	DriftDiff   diff.Diff
	LeavesDrift bool
	// Mixed reports that what was applied is not known, so that Diff holds the drift too.
	Mixed bool
}

// Is reports whether the change has one of the actions.
func (c *Change) Is(actions ...Action) bool { return slices.Contains(actions, c.Action) }

// Changes returns those of all applications, in order.
func (r *Report) Changes() (all []*Change) {
	for _, application := range r.Applications {
		all = append(all, application.Changes...)
	}
	return all
}
