package report

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// pair is a Tree that is being compared.
type pair struct {
	Tree
	// before has the entries as they were applied, where that is known, and live as they are.
	before, live, after *side
	// drift holds the ends of the sentences about each object.
	drift map[object.ID][]string
	// mixed are the drifted objects whose applied form is not known.
	mixed map[object.ID]bool
	// decisions caches the decisions on the objects that leave, for each set of rules.
	decisions map[rules]map[object.ID]prune.Decision
	// policies holds, by path, the applications of after that have been read.
	policies map[string]*record.Application
}

func (p *pair) canGiveTo(other *pair) bool {
	return p == other || other.Adopts && p.Connection == other.Connection
}

type comparison struct {
	Options
	pairs []*pair
	// former and successor link the two sides of a rename.
	former, successor map[node]node
	// specs caches the canonical spec of each declaration.
	specs map[*Entry]string
	// matched holds the entries of before that an entry of after continues.
	matched map[*Entry]bool
	changes map[node][]*Change
	hidden  int
}

// Compare makes the change model.
func Compare(input Input, options Options) *Report {
	c := &comparison{
		Options:   options,
		former:    map[node]node{},
		successor: map[node]node{},
		specs:     map[*Entry]string{},
		matched:   map[*Entry]bool{},
		changes:   map[node][]*Change{},
	}
	r := &Report{
		Title:       options.Title,
		HasFailed:   input.HasFailed,
		Warnings:    slices.Clone(input.Warnings),
		Logged:      input.Logged,
		Unknown:     input.Unknown,
		NotCompared: input.NotCompared,
		Notes:       input.Notes,
		Conflicts:   input.Conflicts,
		Context:     options.Context,
	}
	for _, t := range input.Trees {
		p, unplaced := newPair(t)
		p.keepEmptiedFluxNodes()
		c.pairs = append(c.pairs, p)
		r.Warnings = append(r.Warnings, unplaced...)
	}
	c.findRenames()
	for _, p := range c.pairs {
		for _, e := range p.after.entries {
			c.arrive(p, e)
		}
	}
	for _, p := range c.pairs {
		for _, e := range p.before.entries {
			if !c.matched[e] {
				c.leave(p, e)
			}
		}
	}
	c.arrange(r)
	r.Revisions = withChartsOf(r.Changes(), input.Revisions)
	r.Images = changedImages(r.Applications)
	r.Risks = findRisks(r, c.selected(input.DroppedValues))
	r.Warnings = append(r.Warnings, besideChanges(r, input.Unapplied)...)
	return r
}

func (c *comparison) note(n node, change *Change) {
	if c.IgnoreKinds.Match(change.ID) {
		c.hidden++
	} else {
		c.changes[n] = append(c.changes[n], change)
	}
}

// origin returns the entry that e continues, and whether that was in another application.
func (c *comparison) origin(p *pair, e *Entry) (from *pair, old *Entry, moved bool) {
	former := c.formerOf(node{p, e.Path})
	if old := former.before.bySlot[e.slotAt(former.path)]; old != nil {
		return former.pair, old, false
	}
	for _, stated := range []string{e.Path + "/" + e.ID.Name, e.Path} {
		if renamed, found := c.former[node{p, stated}]; found && p.after.declarations[stated] == e {
			if old := renamed.before.declarations[renamed.path]; old != nil {
				return renamed.pair, old, false
			}
		}
	}
	for _, giver := range c.pairs {
		for _, old := range giver.before.byID[e.ID] {
			holder := cmp.Or(c.successor[node{giver, old.Path}], node{giver, old.Path})
			if giver.canGiveTo(p) && !c.matched[old] && holder.after.bySlot[old.slotAt(holder.path)] == nil {
				return giver, old, true
			}
		}
	}
	return p, nil, false
}

const onlyDigest = "only a digest of it is in the plan"

// arrive finds what happens to an entry of after.
func (c *comparison) arrive(p *pair, e *Entry) {
	from, old, moved := c.origin(p, e)
	c.matched[old] = true
	if overwrites, isAdopted := p.Adopted[e.ID]; isAdopted && old == nil {
		c.note(node{p, e.Path}, c.adoption(e.ID, overwrites))
		return
	}
	change := &Change{ID: e.ID, Action: Changed}
	c.addDrift(change, from, old)
	differs := old == nil || !old.isSameAs(e)
	if differs && !object.IsDigest(e.Text) {
		change.Diff = c.diff(p, old, e)
	}
	var destroyed Action
	var caveat string
	if old != nil && from.Destroys && from == p {
		destroyed, caveat = p.fate(old)
	}
	var isRecreated, mayBeRecreated bool
	if old != nil && differs && !change.Mixed {
		isRecreated, mayBeRecreated = p.recreation(e)
	}
	isOnlyDigestChanged := differs && object.IsDigest(e.Text)
	switch {
	case old == nil && change.Drift == nil:
		change.Action = Added
		if object.IsDigest(e.Text) {
			change.Note = onlyDigest
		}
	case destroyed == Deleted:
		change.Action, change.Note = Recreated, strings.TrimSuffix("its resource is replaced; "+caveat, "; ")
	case isRecreated:
		change.Action, change.Note = Recreated, "it has the sync options Force=true and Replace=true"
	case moved && change.Diff == nil && !isOnlyDigestChanged:
		change.Action = Moved
	case change.Drift != nil && (change.Diff == nil || change.Mixed):
		change.Action = Drifted
	case !differs:
		return
	case object.IsDigest(e.Text):
		change.Note = onlyDigest
	case object.IsDigest(old.Text):
		change.Note = "shown in full, since state has only a digest of it"
	case change.Diff == nil:
		c.hidden++
		return
	case mayBeRecreated:
		change.Note = "it has Force=true, and so is re-created if the change is to an immutable field"
	}
	if moved {
		change.Note = strings.TrimPrefix(change.Note+"; moves here from "+old.Path, "; ")
	}
	if !change.LeavesDrift {
		keepObjects(change, from, old, e)
	}
	c.note(node{p, e.Path}, change)
}

// leave finds what happens to an entry of before that none of after continues.
func (c *comparison) leave(p *pair, e *Entry) {
	change := &Change{ID: e.ID}
	c.addDrift(change, p, e)
	keepObjects(change, p, e, nil)
	// Two names that look alike under a mask may be those of two objects.
	isCertain := !object.HoldsPlaceholder(e.ID.Name)
	if others := p.after.byID[e.ID]; others != nil && isCertain {
		change.Action, change.Note = Removed, "it stays with "+others[0].Path
	} else {
		change.Action, change.Note = p.fate(e)
		if change.Action != Kept {
			change.Diff = c.diff(p, e, nil)
		}
	}
	c.note(cmp.Or(c.successor[node{p, e.Path}], node{p, e.Path}), change)
}

// diff takes nil for a side that lacks the object.
func (c *comparison) diff(p *pair, old, e *Entry) diff.Diff {
	before, after := p.masked(old, e)
	return diff.Objects(before, after, c.diffOptions())
}

func (p *pair) masked(old, e *Entry) (before, after *unstructured.Unstructured) {
	before, after = old.Object(), e.Object()
	if !p.Standalone {
		maskRest(before, after)
	}
	return before, after
}

func (o Options) diffOptions() diff.Options {
	return diff.Options{Context: o.Context, IgnoreLines: o.IgnoreLines}
}

// addReruns notes the hooks of an application whose source has changed.
func (c *comparison) addReruns(n node) {
	if !slices.ContainsFunc(c.changes[n], func(change *Change) bool { return !change.Is(Drifted) }) {
		return
	}
	events := []object.Event{object.PreSync, object.Sync, object.PostSync, object.PreUpgrade, object.PostUpgrade}
	if n.Engine.Capabilities().RepeatsInstallHooks {
		events = append(events, object.PreInstall, object.PostInstall)
	}
	for _, e := range n.after.byPath[n.path] {
		// The search of the text saves decoding every object.
		if !strings.Contains(e.Text, `/hook"`) || !object.RunsAt(e.Object(), events...) {
			continue
		}
		i := slices.IndexFunc(c.changes[n], func(change *Change) bool { return change.ID == e.ID })
		if i < 0 {
			c.note(n, &Change{ID: e.ID, Action: Rerun, Note: "it is a hook, and its application changes"})
		} else if change := c.changes[n][i]; change.Is(Changed) {
			change.Action, change.Note = Rerun, "it is a hook, and changes"
		}
	}
}
