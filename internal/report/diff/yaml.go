package diff

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// yamlLine is a line of an object, and the field that holds it.
type yamlLine struct {
	text, within string
	// isInText marks a line of a string. Its field does not tell where in that string it is.
	isInText bool
}

// yamlWriter writes YAML to be read and compared. Unlike a library's encoder, it never
// folds a line, always writes a text of several lines as a block, and knows where each line is.
type yamlWriter struct{ lines []yamlLine }

func yamlLines(fields map[string]any) []yamlLine {
	var w yamlWriter
	w.mapping(fields, "", "", "")
	return w.lines
}

func (w *yamlWriter) add(text, within string) {
	w.lines = append(w.lines, yamlLine{text: text, within: within})
}

// mapping starts its first line with lead, which may hold the dashes of lists.
func (w *yamlWriter) mapping(fields map[string]any, lead, indent, within string) {
	keys := slices.Sorted(maps.Keys(fields))
	if i := slices.Index(keys, "name"); i > 0 && lead != indent {
		keys = slices.Insert(slices.Delete(keys, i, i+1), 0, "name")
	}
	for _, key := range keys {
		head := lead + quoted(key) + ":"
		field := strings.TrimPrefix(within+"."+key, ".")
		if held, isDocument := fields[key].(document); isDocument {
			w.document(held, head+" ", indent+"  ", within, field)
		} else if inner, isMap := fields[key].(map[string]any); isMap && len(inner) > 0 {
			w.add(head, within)
			w.mapping(inner, indent+"  ", indent+"  ", field)
		} else if items, isList := fields[key].([]any); isList && len(items) > 0 {
			w.add(head, within)
			w.list(items, indent, indent, field)
		} else {
			w.scalar(fields[key], head+" ", indent+"  ", within, field)
		}
		lead = indent
	}
}

func (w *yamlWriter) list(items []any, lead, indent, within string) {
	for i, item := range items {
		field := within + "[" + strconv.Itoa(i) + "]"
		if held, isDocument := item.(document); isDocument {
			w.document(held, lead+"- ", indent+"  ", within, field)
		} else if fields, isMap := item.(map[string]any); isMap && len(fields) > 0 {
			if name, isNamed := fields["name"].(string); isNamed {
				field = within + "[" + name + "]"
			}
			w.mapping(fields, lead+"- ", indent+"  ", field)
		} else if inner, isList := item.([]any); isList && len(inner) > 0 {
			w.list(inner, lead+"- ", indent+"  ", field)
		} else {
			w.scalar(item, lead+"- ", indent+"  ", within, field)
		}
		lead = indent
	}
}

func (w *yamlWriter) document(held document, head, indent, within, field string) {
	w.add(head+"# "+held.remark, within)
	switch value := held.value.(type) {
	case map[string]any:
		w.mapping(value, indent, indent, field)
	case []any:
		w.list(value, indent, indent, field)
	}
}

func (w *yamlWriter) scalar(value any, head, indent, within, field string) {
	if written, isLiteral := value.(literal); isLiteral {
		w.add(head+string(written), within)
		return
	}
	text, isText := value.(string)
	if !isText {
		w.add(head+object.Canonical(value), within)
		return
	}
	if !strings.Contains(text, "\n") || strings.TrimSpace(text) == "" {
		w.add(head+quoted(text), within)
		return
	}
	head += "|"
	if strings.HasPrefix(strings.TrimLeft(text, "\n"), " ") {
		head += "2"
	}
	body, endsLine := strings.CutSuffix(text, "\n")
	if !endsLine {
		head += "-"
	} else if strings.HasSuffix(body, "\n") {
		head += "+"
	}
	w.add(head, within)
	for line := range strings.SplitSeq(body, "\n") {
		w.lines = append(w.lines, yamlLine{text: indent + line, within: field, isInText: true})
	}
}

// quoted adds quotes wherever YAML would read anything else than this string.
func quoted(text string) string {
	if isPlain(text) {
		return text
	}
	return strconv.Quote(text)
}

func isPlain(text string) bool {
	hasSyntax := strings.HasSuffix(text, ":") || strings.Contains(text, ": ") || strings.Contains(text, " #")
	hasUnprintable := strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
	isEmptyOrPadded := text == "" || text != strings.TrimSpace(text)
	if isEmptyOrPadded || hasSyntax || hasUnprintable {
		return false
	}
	first, last := []rune(text)[0], rune(text[len(text)-1])
	switch {
	case unicode.IsDigit(first):
		// Quantities such as 100m and 1Gi, and versions such as 1.2.3.
		return strings.ContainsRune("imshMG", last) || strings.Count(text, ".") > 1 && !strings.Contains(text, ":")
	case unicode.IsLetter(first):
		keywords := []string{"true", "false", "yes", "no", "on", "off", "y", "n", "null"}
		return !slices.Contains(keywords, strings.ToLower(text))
	}
	return strings.ContainsRune("/($", first) || strings.HasPrefix(text, "--") && !strings.HasPrefix(text, "---")
}
