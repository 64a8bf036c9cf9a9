package adopt

import (
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

// A create has no prior state, so only a warning can tell what an adoption overwrites. The change report reads that
// warning back, so its text is written and parsed here. Values are whole, since the report could not mask a
// secret that is cut.

// Overwrite is one field that an adoption changes. Old is nil if it is added, and New if it is removed.
type Overwrite struct {
	Field    string
	Old, New any
}

// Takeover is one object that is adopted.
type Takeover struct {
	// Object is the object's ID, as text.
	Object     string
	Overwrites []Overwrite
}

const (
	changes     = " exists, and changes:"
	staysAsItIs = " exists, and no field changes."
	// Terraform does not wrap a line that starts with a space.
	oldMark, newMark = "  - ", "  + "
)

// String gives the object's part of the warning.
func (t Takeover) String() string {
	if len(t.Overwrites) == 0 {
		return t.Object + staysAsItIs
	}
	lines := []string{t.Object + changes}
	for _, overwrite := range t.Overwrites {
		name := visible.Line(overwrite.Field) + ": "
		if overwrite.Old != nil {
			lines = append(lines, oldMark+name+object.Canonical(overwrite.Old))
		}
		if overwrite.New != nil {
			lines = append(lines, newMark+name+object.Canonical(overwrite.New))
		}
	}
	return strings.Join(lines, "\n")
}

// ParseTakeovers reads what String has written of any number of objects, and passes over other lines.
func ParseTakeovers(warning string) (takeovers []Takeover) {
	for line := range strings.SplitSeq(warning, "\n") {
		name := strings.TrimSuffix(strings.TrimSuffix(line, changes), staysAsItIs)
		isField := strings.HasPrefix(line, oldMark) || strings.HasPrefix(line, newMark)
		switch {
		case isField && len(takeovers) > 0:
			takeovers[len(takeovers)-1].read(line)
		case name != line:
			takeovers = append(takeovers, Takeover{Object: name})
		}
	}
	return takeovers
}

// read adds a field's line. A new value belongs to the old one on the line before, if that is of the same field.
func (t *Takeover) read(line string) {
	name, value := parseField(line[len(oldMark):])
	last := len(t.Overwrites) - 1
	switch {
	case strings.HasPrefix(line, oldMark):
		t.Overwrites = append(t.Overwrites, Overwrite{Field: name, Old: value})
	case last >= 0 && t.Overwrites[last].Field == name:
		t.Overwrites[last].New = value
	default:
		t.Overwrites = append(t.Overwrites, Overwrite{Field: name, New: value})
	}
}

// parseField cuts at the first colon that JSON follows, since a key in the field's path may have colons too.
func parseField(text string) (name string, value any) {
	for at := range len(text) {
		rest, isCut := strings.CutPrefix(text[at:], ": ")
		if isCut && kubejson.Unmarshal([]byte(rest), &value) == nil {
			return text[:at], value
		}
	}
	// The escape of an invisible character need not be one of JSON's.
	name, raw, _ := strings.Cut(text, ": ")
	return name, raw
}
