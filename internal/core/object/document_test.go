package object

import (
	"fmt"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"lines":                   {"# comment\n\nkind: A\n---\n---\n# only this\n--- # trailing\nkind: B\n", "A f:3, B f:8"},
		"a trimmed separator":     {"kind: A\n---kind: B\n", "A f:1, B f:2"},
		"a certificate's rule":    {"kind: A\nx: \"\n-----END\"\n", "A f:1"},
		"a directive":             {"%YAML 1.1\n---\nkind: A\n", "A f:3"},
		"a mark and CRLF":         {"\ufeffkind: A\r\n---\r\nkind: B\r\n", "A f:1, B f:3"},
		"UTF-16":                  {"\xff\xfek\x00i\x00n\x00d\x00:\x00 \x00A\x00", "A f:1"},
		"UTF-16 without a mark":   {"k\x00:\x00", "f:1: the file cannot be read as text: it has zero bytes"},
		"UTF-32":                  {"\xff\xfe\x00\x00k\x00\x00\x00", "f:1: the file cannot be read as text: it has zero bytes"},
		"a carriage return alone": {"kind: A\n# b\r---\rkind: B\n", "f:2: the file cannot be read as text: a line ends in a carriage return alone"},
		"CRLF converted twice":    {"kind: A\r\r\n---\r\r\nkind: B\r\r\n", "A f:1, B f:3"},
		"JSON with tabs":          {"{\n\t\"kind\": \"A\"\n}", "A f:1"},
		"a list of any kind":      {"{kind: Odd, items: [{kind: A}, {kind: B}]}", "A f:1, B f:1"},
		"a list without items":    {"{kind: List, items: null}", ""},
		"a repeated key":          {"kind: A\nkind: B\n", "B f:1"},
		"a tab":                   {"kind: A\nmetadata:\n\tname: a\n", "f:3: invalid YAML: a tab indents the line"},
		"a no-break space":        {"apiVersion:\u00a0v1\nkind: A\n", "f:1: invalid YAML: a no-break space (U+00A0) stands for a space"},
		"a code fence":            {"```yaml\nkind: A\n```\n", "f:1: invalid YAML: the line is a Markdown code fence"},
		"a tab in a text":         {"x: |\n  a\n  \tb\nkind: A\na: b: c\n", "f:5: invalid YAML: mapping values are not allowed in this context"},
		"no kind":                 {"kind: A\n---\nname: x\n", "f:3: the document has no kind"},
		"an error further down":   {"kind: A\n---\nkind: B\na: b: c\n", "f:4: invalid YAML: mapping values are not allowed in this context"},
	} {
		t.Run(name, func(t *testing.T) {
			manifests, err := Decode("f", []byte(c.text))
			var found []string
			for _, manifest := range manifests {
				found = append(found, fmt.Sprint(manifest.GetKind(), " ", manifest.Origin))
			}
			if err != nil {
				found = []string{err.Error()}
			}
			if got := strings.Join(found, ", "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
