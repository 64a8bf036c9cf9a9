package report

import (
	"cmp"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// arrange gives the report the applications that change, and their ancestors.
func (c *comparison) arrange(r *Report) {
	isUnrendered := map[string]bool{}
	for _, missing := range r.NotCompared {
		isUnrendered[missing.Path] = isUnrendered[missing.Path] || missing.Part == ""
	}
	owners := map[string]int{}
	paths := make([][]string, len(c.pairs))
	for i, p := range c.pairs {
		paths[i] = slices.DeleteFunc(p.before.paths(), func(path string) bool {
			return p.after.has(path) || !c.isNeeded(node{p, path})
		})
		paths[i] = append(paths[i], p.after.paths()...)
		slices.SortFunc(paths[i], comparePaths)
		for _, path := range paths[i] {
			owners[path]++
		}
	}
	for i, p := range c.pairs {
		var applications []*Application
		isAncestor := map[string]bool{}
		for _, path := range slices.Backward(paths[i]) {
			application := c.application(node{p, path})
			if owners[path] > 1 {
				application.Label += " (" + p.Address + ")"
			}
			if application.Action != Unchanged || isAncestor[path] {
				applications = append(applications, application)
				isAncestor[record.Parent(path)] = true
			}
			isUnchanged := application.Action == Unchanged && !isUnrendered[path]
			if isUnchanged && application.Kind == "" && c.selects(node{p, path}) {
				r.Unchanged++
			}
		}
		slices.Reverse(applications)
		r.Applications = append(r.Applications, applications...)
	}
	r.Hidden = c.hidden
	for i, change := range r.Changes() {
		change.Number = i + 1
	}
}

// isNeeded reports whether an application that goes needs a place in the report's tree.
// A renamed application is shown at its successor's place, unless one of its children needs the old one.
func (c *comparison) isNeeded(n node) bool {
	_, isRenamed := c.successor[n]
	return !isRenamed || slices.ContainsFunc(n.before.paths(), func(child string) bool {
		return record.Parent(child) == n.path && c.isNeeded(node{n.pair, child})
	})
}

func (c *comparison) application(n node) *Application {
	a := &Application{Path: n.path, Label: n.path, Address: n.Address, Action: Unchanged, kubeVersion: n.KubeVersion}
	declaration := n.declaration()
	isNestedSet := declaration != nil && declaration.ID.GroupKind() == spec.SetKind
	isRootSet := record.Parent(n.path) == "" && n.Root.Set != nil
	switch {
	case n.Standalone:
		a.Kind = kindSecret
	case n.Patch:
		a.Kind = kindPatch
	case isNestedSet || isRootSet:
		a.Kind = kindSet
	}
	if !c.selects(n) {
		c.hidden += len(c.changes[n])
		return a
	}
	former := c.formerOf(n)
	_, hasSuccessor := c.successor[n]
	hasDrifted := slices.ContainsFunc(c.changes[n], func(change *Change) bool { return change.Is(Drifted) })
	switch {
	case hasSuccessor:
	case !n.after.has(n.path):
		a.Action = Removed
	case !former.before.has(former.path) && !hasDrifted:
		a.Action = Added
	case c.isRenamedItself(n):
		a.Action = Renamed
		a.Former = former.path
		c.addReruns(n)
	case len(c.changes[n]) > 0:
		a.Action = Changed
		c.addReruns(n)
	}
	a.Changes = c.changes[n]
	slices.SortStableFunc(a.Changes, func(x, y *Change) int {
		return cmp.Or(y.Weight()-x.Weight(), x.ID.Compare(y.ID))
	})
	for _, change := range a.Changes {
		change.Application = a
	}
	return a
}

func (n node) declaration() *Entry {
	return cmp.Or(n.after.declarations[n.path], n.before.declarations[n.path])
}

// selects reports whether the options ask for an application.
// An application inherits its ancestors' labels.
func (c *comparison) selects(n node) bool {
	isNamed := len(c.Applications) == 0
	inherited := labels.Set{}
	for ; n.path != ""; n = n.parent() {
		isNamed = isNamed || matchesAny(c.Applications, n.path, path.Base(n.path), path.Base(c.formerOf(n).path))
		if c.Selector != nil {
			inherited = labels.Merge(n.declaration().Object().GetLabels(), inherited)
		}
	}
	return isNamed && (c.Selector == nil || c.Selector.Matches(inherited))
}

// selected leaves out the items whose subject is the path of an application that the options do not ask for.
func (c *comparison) selected(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		hasIt := func(p *pair) bool { return p.after.has(item.Subject) }
		selectsIt := func(p *pair) bool { return hasIt(p) && c.selects(node{p, item.Subject}) }
		return slices.ContainsFunc(c.pairs, hasIt) && !slices.ContainsFunc(c.pairs, selectsIt)
	})
}

// besideChanges returns the items whose subject is the path of an application of which the report shows a change.
func besideChanges(r *Report, items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		return !slices.ContainsFunc(r.Applications, func(a *Application) bool {
			return a.Path == item.Subject && len(a.Changes) > 0
		})
	})
}

// byWeight has the actions from the least to the most important.
var byWeight = []Action{Moved, Removed, Added, Rerun, Changed, Kept, Drifted, Recreated, Deleted}

// Weight is how much a reviewer needs to see a change.
func (c *Change) Weight() int {
	weight := slices.Index(byWeight, c.Action)
	if c.Overwrites > 0 || c.Drift != nil {
		return max(weight, slices.Index(byWeight, Drifted))
	}
	return weight
}
