// Package warncode has the table of all warnings: the code and the summary of each, and whether a user may accept it.
package warncode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Code names a kind of warning. A warning prints its code, and the provider's ignore_warnings lists codes.
type Code string

type row struct {
	summary      string
	isAcceptable bool
}

var table = map[Code]row{}

func acceptable(code Code, summary string) Code {
	table[code] = row{summary: summary, isAcceptable: true}
	return code
}

func always(code Code, summary string) Code {
	table[code] = row{summary: summary}
	return code
}

// All returns every code, sorted.
func All() []Code { return slices.Sorted(maps.Keys(table)) }

// Summary returns the headline of the warning.
func (c Code) Summary() string { return cmp.Or(table[c].summary, string(c)) }

// IsAcceptable reports whether ignore_warnings may list the code.
func (c Code) IsAcceptable() bool { return table[c].isAcceptable }

// CheckAcceptable refuses a code that ignore_warnings may not list.
func (c Code) CheckAcceptable() error {
	if c.IsAcceptable() {
		return nil
	}
	if _, isKnown := table[c]; isKnown {
		return hint.With(fmt.Errorf("the warning %q cannot be ignored", c),
			"It can be about objects that are deleted, overwritten or left behind, or about a secret. "+
				"Remove it from ignore_warnings.")
	}
	var codes []string
	for _, code := range All() {
		if code.IsAcceptable() {
			codes = append(codes, string(code))
		}
	}
	return hint.With(fmt.Errorf("no warning has the code %q", c),
		"A warning prints its code in square brackets. These can be ignored: %s.", strings.Join(codes, ", "))
}

// Label returns a warning's first line with its code at the end.
func (c Code) Label(line string) string { return line + " [" + string(c) + "]" }

// In returns the code that Label has put on a line, or "" if the line has none.
func In(line string) Code {
	for code := range table {
		if strings.HasSuffix(line, code.Label("")) {
			return code
		}
	}
	return ""
}

// Refine returns the code that detail is labelled with, or else c, and detail without that label. A render and an apply
// collect their warnings as sentences under one general code, and label those that can be accepted.
func (c Code) Refine(detail string) (Code, string) {
	own := In(detail)
	if !own.IsAcceptable() {
		return c, detail
	}
	return own, strings.TrimSuffix(detail, own.Label(""))
}
