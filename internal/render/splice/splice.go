// Package splice edits the text of Go templates, at the positions that their parser gives.
package splice

import (
	"cmp"
	"slices"
	"strings"
	"text/template/parse"
)

// Edit puts Text in the place of the bytes from Start to End.
type Edit struct {
	Start, End int
	Text       string
}

// Parse returns the top template of a text, and all its templates by name. There
// are none if the text is invalid.
func Parse(text string) (top *parse.Tree, all map[string]*parse.Tree) {
	// No template that the text defines can have the whole text as its name.
	top = parse.New(text)
	all = map[string]*parse.Tree{}
	top.Mode = parse.SkipFuncCheck
	if _, err := top.Parse(text, "", "", all); err != nil {
		return nil, nil
	}
	return top, all
}

// Apply makes the edits. Those at one position keep their order.
func Apply(text string, edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var spliced strings.Builder
	done := 0
	for _, e := range edits {
		spliced.WriteString(text[done:e.Start])
		spliced.WriteString(e.Text)
		done = e.End
	}
	spliced.WriteString(text[done:])
	return spliced.String()
}

// CalledFunction returns the name of the function that a command starts with, or "".
func CalledFunction(command *parse.CommandNode) string {
	if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return function.Ident
	}
	return ""
}
