package hidden

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// The vault knows a value by its call, and the cluster knows it by the field that has it. The vault has nothing for
// a call that has moved, after the loss of the record, and for an object that is adopted or taken back. So where the
// real render has put another value into a field that exists, the field's value is kept instead: it is inherited.

// shortestInherited is a length. A shorter text would be found anywhere, by chance.
const shortestInherited = 4

// Inherit returns a paired tree with the generated values that its objects have already.
// renderAgain returns the paired tree of another real render.
func (v *Vault) Inherit(
	ctx context.Context, paired *tree.Tree, standing Standing, renderAgain func() (*tree.Tree, error),
) (*tree.Tree, error) {
	v.noteForgotten(index{Ledger: standing.Prior.Ledger})
	uses := v.uses()
	if len(uses) == 0 {
		return paired, nil
	}
	hasUnaskedValues := slices.ContainsFunc(uses, use.isUnasked)
	places, err := standing.placesOf(ctx, paired, hasUnaskedValues)
	if err != nil {
		return nil, err
	}
	inherited := findCandidates(v, uses, places).inheritance()
	mayKeepTexts := hasUnaskedValues && slices.ContainsFunc(places, place.differs)
	if len(inherited) == 0 && !mayKeepTexts {
		return paired, nil
	}
	v.startOver(inherited)
	if paired, err = renderAgain(); err != nil {
		return nil, err
	}
	v.keepTexts(paired, places, standing.Prior.Lost)
	return paired, nil
}

// noteForgotten counts as moved the repeated calls that the vault has had no value for. A call can move back to a
// place whose value was lost with a record. It does so only in an application that has had to generate a value for
// the very key that the ledger has. Any other may be fresh because a hidden argument has changed.
func (v *Vault) noteForgotten(ledger index) {
	isRegenerated := func(u use) bool { return u.isFresh && u.history == repeated }
	hasForgotten := map[string]bool{}
	for _, u := range v.used {
		if isRegenerated(u) && ledger.hasCall(u.Key) {
			hasForgotten[u.application] = true
		}
	}
	for slot, u := range v.used {
		if isRegenerated(u) && hasForgotten[u.application] {
			u.history = moved
			v.used[slot] = u
			v.histories[slot] = moved
		}
	}
}

// isUnasked reports a fresh value that neither a changed argument nor a renewal has asked for.
func (u use) isUnasked() bool { return u.isFresh && u.history != changed && u.history != renewed }

// mayInherit decides whether a call may take the value that stands in a place.
func (u use) mayInherit(p place) bool {
	switch {
	case !u.isFresh:
		// Calls that are alike but for their order would swap values when their objects do.
		isSameField := p.origin == fromRecord && p.isUnchanged && p.isSecretData
		return isSameField && u.history == repeated
	case !u.isUnasked():
		return false
	case p.origin == fromRecord:
		return u.history == moved
	case p.origin == fromOwnObject:
		return u.history.keepsValue()
	}
	// A hash may be of another password than the call's, and a certificate for another key.
	followsFromSecret := u.Function == "bcrypt" || u.Function == "htpasswd" || strings.HasSuffix(u.Function, "WithKey")
	return p.origin == fromAdopted && !followsFromSecret
}

// textsIn returns the texts by which a value is found: itself, or a certificate and its key.
func textsIn(value json.RawMessage) []string {
	var text string
	if json.Unmarshal(value, &text) == nil && len(text) >= shortestInherited {
		return []string{text}
	}
	if pair, isPair := pairIn(value); isPair {
		return slices.DeleteFunc([]string{pair.certText(), pair.keyText()}, func(text string) bool { return text == "" })
	}
	return nil
}

// candidates are all the values that the calls of a render could inherit.
type candidates struct {
	uses   []use
	places []place
	// finds hold, by a rendered value's text, what stands in its places.
	finds map[string][]find
	// recorded holds the values that the vault was opened with, by their first text.
	recorded map[string]json.RawMessage
	// abandoned holds, by purpose, the values of the calls that the last render made and this one does not.
	abandoned map[string][]json.RawMessage
}

// find is the text that a place has for one value.
type find struct {
	text  string
	place place
}

func findCandidates(v *Vault, uses []use, places []place) candidates {
	c := candidates{
		uses: uses, places: places, finds: map[string][]find{},
		recorded: map[string]json.RawMessage{}, abandoned: map[string][]json.RawMessage{},
	}
	var texts []string
	isUsed := map[string]bool{}
	for _, u := range uses {
		isUsed[u.Key] = true
		// Another text in the place of a time need not be one.
		if u.Function != "now" {
			texts = append(texts, textsIn(u.value)...)
		}
	}
	for key, purpose := range v.stored.Purposes {
		if !isUsed[key] && v.generated[key] != nil {
			c.abandoned[purpose] = append(c.abandoned[purpose], v.generated[key])
		}
	}
	if !slices.ContainsFunc(places, place.differs) {
		return c
	}
	for _, p := range places {
		for text, standing := range counterparts(p.rendered, p.standing, texts) {
			c.finds[text] = append(c.finds[text], find{text: standing, place: p})
		}
	}
	for _, values := range []map[string]json.RawMessage{v.generated, v.settled} {
		for _, value := range values {
			if texts := textsIn(value); texts != nil {
				c.recorded[texts[0]] = value
			}
		}
	}
	return c
}

// inheritance returns, by slot, the values that take the place of the render's.
func (c candidates) inheritance() map[string]json.RawMessage {
	inherited := map[string]json.RawMessage{}
	for _, u := range c.uses {
		value := c.byPurpose(u)
		if value == nil {
			value = c.byPlace(u)
		}
		if value != nil && !bytes.Equal(value, u.value) {
			inherited[u.Slot] = value
		}
	}
	c.keepChainsWhole(inherited)
	return inherited
}

// byPurpose returns the value of the one call that a moved call can have been, or nil. That also finds a value
// which a template transforms, or whose object has another name now.
func (c candidates) byPurpose(u use) json.RawMessage {
	values := c.abandoned[u.Purpose]
	if !u.isFresh || u.history != moved || len(values) != 1 {
		return nil
	}
	isRival := func(other use) bool { return other.isFresh && other.Purpose == u.Purpose && other.Slot != u.Slot }
	if slices.ContainsFunc(c.uses, isRival) {
		return nil
	}
	return values[0]
}

// byPlace returns the value that stands where the render has put a call's, or nil.
func (c candidates) byPlace(u use) json.RawMessage {
	texts := textsIn(u.value)
	if texts == nil {
		return nil
	}
	found, isFound := c.findFor(u, texts[0])
	if !isFound {
		return nil
	}
	if found.place.origin == fromRecord {
		// What the vault never had was not generated, and may be a default password that the chart now replaces.
		return c.recorded[found.text]
	}
	if fresh, isPair := pairIn(u.value); isPair {
		return c.standingPair(u, fresh, found)
	}
	// A string always has a JSON form.
	value, _ := json.Marshal(found.text)
	return value
}

// findFor returns the first find for a text that its call may inherit. A text that stands already stays.
func (c candidates) findFor(u use, text string) (find, bool) {
	finds := c.finds[text]
	stands := slices.ContainsFunc(finds, func(found find) bool { return found.text == text })
	i := slices.IndexFunc(finds, func(found find) bool { return u.mayInherit(found.place) })
	if stands || i < 0 {
		return find{}, false
	}
	return finds[i], true
}

// isRendered reports whether an object of the render has a text.
func (c candidates) isRendered(text string) bool {
	return slices.ContainsFunc(c.places, func(p place) bool { return holds(p.rendered, text) })
}
