package intercept

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Call identifies one call for a generated value. Its names hold no position and no chart version, so that a
// password survives an upgrade of its chart.
//
// The names are stored. Any change to how Key is made changes every kept password.
type Call struct {
	Function string
	// Key names the value. It follows from where the call is, and from its arguments.
	Key string
	// Slot follows only from where the call is, so a shown and a real render agree on it.
	Slot string
	// Recipe follows only from the function, its arguments and the items of the enclosing ranges.
	Recipe string
	// Purpose adds to Recipe the YAML key or the variable that gets the value.
	Purpose string

	location  location
	arguments []string
	ordinal   int
}

// location is where a call is.
type location struct {
	release, manifest, holder, label string
	// labels and items are those of the call's frame.
	labels, items []string
}

// callIdentity is a digest of all that tells a call from others, but its ordinal.
type callIdentity [sha256.Size]byte

func (l location) identity(function string, arguments []string) callIdentity {
	description := fmt.Appendf(nil, "%+q %+q %+q",
		[]string{l.release, l.manifest, l.holder, l.label, function}, l.labels, arguments)
	// By ordinal alone, removing an item would hand its value to the next.
	if len(l.items) > 0 {
		description = fmt.Appendf(description, " %+q", l.items)
	}
	return sha256.Sum256(description)
}

func (i callIdentity) name(ordinal int) string {
	name := sha256.Sum256(fmt.Appendf(i[:], "%d", ordinal))
	return hex.EncodeToString(name[:16])
}

// KeyIn returns the Key that the call would have if its template file had another name within the top chart.
func (c Call) KeyIn(file string) string {
	other := c.location
	other.manifest = file
	if subchart, isInFile := strings.CutSuffix(c.location.manifest, c.location.holder); isInFile {
		other.holder = strings.TrimPrefix(file, subchart)
	}
	return other.identity(c.Function, c.arguments).name(c.ordinal)
}

// nextCall identifies a call that is being made.
func (c *site) nextCall(function string, arguments []any) Call {
	s := c.session
	current := s.current()
	texts := make([]string, len(arguments))
	for i, argument := range arguments {
		texts[i] = fmt.Sprint(argument)
	}
	here := location{
		release: s.release.Name, manifest: current.manifest.name, holder: c.holder, label: c.label,
		labels: slices.Clone(current.labels), items: slices.Clone(current.items),
	}
	outermostLabel := c.label
	if len(here.labels) > 0 {
		outermostLabel = here.labels[0]
	}
	key, slot := here.identity(function, texts), here.identity("any "+function, nil)
	ordinal := s.count(key)
	return Call{
		Function: function,
		Key:      key.name(ordinal),
		Slot:     slot.name(s.count(slot)),
		Recipe:   location{items: here.items}.identity(function, texts).name(0),
		Purpose:  location{items: here.items, label: "for " + outermostLabel}.identity(function, texts).name(0),
		location: here, arguments: texts, ordinal: ordinal,
	}
}

// count notes a call, and returns how many of its identity have come before it.
func (s *Session) count(identity callIdentity) int {
	calls := s.current().manifest.calls
	ordinal := s.host.earlierCalls[identity] + calls[identity]
	calls[identity]++
	s.calls[identity] = max(s.calls[identity], calls[identity])
	return ordinal
}
