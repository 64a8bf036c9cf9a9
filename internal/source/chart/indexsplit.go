package chart

import (
	"bytes"
	"iter"

	"go.yaml.in/yaml/v3"
)

// line is a line of YAML that is neither blank nor a comment.
type line struct {
	start, end, indent int
	text               []byte // without the space around it
}

func (l line) startsItem() bool { return l.text[0] == '-' && (len(l.text) == 1 || l.text[1] == ' ') }

// isInListAt reports whether the line belongs to the list of a key with that indentation.
func (l line) isInListAt(indent int) bool {
	return l.indent > indent || (l.indent == indent && l.startsItem())
}

func linesOf(text []byte) iter.Seq[line] {
	return func(yield func(line) bool) {
		end := 0
		for whole := range bytes.Lines(text) {
			start := end
			end += len(whole)
			rest := bytes.TrimLeft(whole, " ")
			trimmed := bytes.TrimSpace(rest)
			if len(trimmed) == 0 || trimmed[0] == '#' {
				continue
			}
			if !yield(line{start: start, end: end, indent: len(whole) - len(rest), text: trimmed}) {
				return
			}
		}
	}
}

// splitCharts cuts an index into the list of each chart, by indentation alone, which is
// many times faster than parsing it. It gives up on any layout but plain block style.
func splitCharts(text []byte) (sections map[string][]byte, ok bool) {
	var (
		name          string
		start, indent int
	)
	for l := range linesOf(text) {
		switch {
		case sections == nil:
			if l.indent == 0 && string(l.text) == "entries:" {
				sections = map[string][]byte{}
			}
		case l.indent == 0:
			// Only another key ends the entries; any other line here continues a quoted string.
			return sections, bytes.Contains(l.text, []byte(":")) && isLastOfEntries(text[l.start:])
		case name != "" && l.isInListAt(indent):
			sections[name] = text[start:l.end]
		case name != "" && l.indent < indent:
			return nil, false
		default:
			if name, ok = chartKey(l.text); !ok {
				return nil, false
			}
			start, indent = l.end, l.indent
			sections[name] = nil
		}
	}
	return sections, sections != nil
}

// isLastOfEntries reports whether rest stands by itself, and so is not the middle of a value.
func isLastOfEntries(rest []byte) bool { return yaml.Unmarshal(rest, &yaml.Node{}) == nil }

// chartKey reads a line that has a chart's name and none of its versions.
func chartKey(text []byte) (name string, ok bool) {
	var key map[string][]yaml.Node
	if yaml.Unmarshal(text, &key) != nil || len(key) != 1 {
		return "", false
	}
	for name, versions := range key {
		if len(versions) == 0 {
			return name, name != ""
		}
	}
	return "", false
}

// splitItems cuts a list into lists of one item, so that bad syntax costs only its own entry.
func splitItems(list []byte) [][]byte {
	var items [][]byte
	var start, indent int
	for l := range linesOf(list) {
		if items == nil || (l.indent == indent && l.startsItem()) {
			items = append(items, nil)
			start, indent = l.start, l.indent
		}
		items[len(items)-1] = list[start:l.end]
	}
	return items
}
