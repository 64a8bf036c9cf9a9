package report

import (
	"maps"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// newPair takes the drift out of Before, so that what remains against After is the
// source's change. It also returns the sentences that are about no entry.
func newPair(t Tree) (p *pair, unplaced []Item) {
	p = &pair{
		Tree:      t,
		live:      newSide(t.Before),
		after:     newSide(t.After),
		drift:     map[object.ID][]string{},
		mixed:     map[object.ID]bool{},
		decisions: map[rules]map[object.ID]prune.Decision{},
		policies:  map[string]*record.Application{},
	}
	// Only a command's tree is sure to expand all that it declares.
	if t.Root.Review != nil {
		p.live.addDeclared()
		p.after.addDeclared()
	}
	if len(t.Drift) == 0 {
		p.before = p.live
		return p, nil
	}
	ids := idsByName(t.Before, t.Applied, t.After)
	for _, sentence := range t.Drift {
		if id, rest, found := subjectOf(sentence, ids); found {
			p.drift[id] = append(p.drift[id], rest)
			p.mixed[id] = true
		} else {
			unplaced = append(unplaced, Item{t.Address, "has drifted: " + sentence})
		}
	}
	before := map[string]string{}
	maps.Copy(before, t.Before)
	for key, text := range t.Applied {
		if object.IsDigest(text) && text == object.DigestText(t.After[key]) {
			text = t.After[key]
		}
		if id := ParseEntry(key, text).ID; p.drift[id] != nil && !object.IsDigest(text) {
			before[key] = text
			p.mixed[id] = false
		}
	}
	p.before = newSide(before)
	return p, unplaced
}

func idsByName(rendered ...map[string]string) map[string]object.ID {
	ids := map[string]object.ID{}
	for _, entries := range rendered {
		for key := range entries {
			id := ParseEntry(key, "").ID
			ids[id.String()] = id
		}
	}
	return ids
}

// subjectOf finds the object that a sentence starts with: the longest, since "web on eu" starts like "web".
func subjectOf(sentence string, ids map[string]object.ID) (id object.ID, rest string, found bool) {
	for end := len(sentence) - 1; end > 0; end-- {
		if sentence[end] == ' ' || sentence[end] == ':' {
			if id, found = ids[sentence[:end]]; found {
				return id, strings.TrimLeft(sentence[end:], ": "), true
			}
		}
	}
	return object.ID{}, "", false
}

// WithoutDrifted returns the entries that no sentence is about.
func WithoutDrifted(rendered map[string]string, sentences []string) map[string]string {
	ids := idsByName(rendered)
	drifted := map[object.ID]bool{}
	for _, sentence := range sentences {
		id, _, _ := subjectOf(sentence, ids)
		drifted[id] = true
	}
	clean := maps.Clone(rendered)
	maps.DeleteFunc(clean, func(key, _ string) bool { return drifted[ParseEntry(key, "").ID] })
	return clean
}

// addDrift notes the drift of an object. applied is the object's entry of before,
// or nil if the object is gone and its applied form is not known.
func (c *comparison) addDrift(change *Change, p *pair, applied *Entry) {
	change.Drift = p.drift[change.ID]
	if change.Drift == nil {
		return
	}
	change.LeavesDrift = p.LeavesDrift
	change.Mixed = p.mixed[change.ID] && !p.LeavesDrift
	if applied == nil {
		return
	}
	live := p.live.bySlot[applied.slotAt(applied.Path)]
	if live == nil || live.Text == applied.Text {
		return
	}
	if !object.IsDigest(live.Text) && !object.IsDigest(applied.Text) {
		change.DriftDiff = c.diff(p, live, applied)
	}
}
