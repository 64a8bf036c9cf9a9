package diff

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func changedLines(before, after any) string {
	d := Objects(&unstructured.Unstructured{Object: fields{"k": before}}, &unstructured.Unstructured{Object: fields{"k": after}}, Options{})
	var lines []string
	for _, line := range d.Shortened() {
		lines = append(lines, string(line.Op)+strings.TrimSpace(line.Text))
	}
	return strings.Join(lines, " | ")
}

func TestADocumentInAStringIsComparedByStructure(t *testing.T) {
	variable := func(value string) []any { return []any{fields{"name": "CONFIG", "value": value}} }
	for name, c := range map[string]struct {
		before, after any
		want          string
	}{
		"JSON in one line":      {`{"a":{"b":1,"c":2}}`, `{"a":{"c":2,"b":3}}`, "@k.a | -b: 1 | +b: 3"},
		"a large number":        {`[9007199254740992]`, `[9007199254740993]`, "@k | -- 9007199254740992 | +- 9007199254740993"},
		"in a named item":       {variable(`{"a":1}`), variable(`{"a":2}`), "@k[CONFIG].value | -a: 1 | +a: 2"},
		"JSON in JSON":          {`{"a":"{\"b\":1}"}`, `{"a":"{\"b\":2}"}`, "@k.a | -b: 1 | +b: 2"},
		"only the layout":       {`{"a":1}`, "{\n \"a\": 1\n}", "@ | -k: # JSON in a string | +k: # the same JSON, in another layout or order"},
		"YAML, indented anew":   {"a:\n  b: 1\n  c: x\n", "a:\n    c: 'x'\n    b: 2\n", "@k.a | -b: 1 | +b: 2"},
		"a number's spelling":   {"a: 1.1\nb: 1\n", "a: 1.10\nb: 1\n", "@k | -a: 1.1 | +a: 1.10"},
		"a number turns a text": {"a: 1\nb: 1\n", "a: '1'\nb: 1\n", `@k | -a: 1 | +a: "1"`},
		"a comment changes too": {"# old\nz: 1\n", "# new\nz: 2\n", "@k | -# old | -z: 1 | +# new | +z: 2"},
		"a second document":     {"a: 1\n---\nb: 1\n", "a: 1\n---\nb: 2\n", "@k | -b: 1 | +b: 2"},
		"a repeated key":        {"a: 1\na: 3\n", "a: 2\na: 3\n", "@k | -a: 1 | +a: 2"},
		"JSON breaks":           {"{\n\"a\": 1\n}", "{\n\"a\": 1,\n}", `@k | -"a": 1 | +"a": 1,`},
		"a variable is quoted":  {"a: ${N}\nb: 1\n", "a: '${N}'\nb: 1\n", `@k | -a: ${N} | +a: "${N}"`},
		"a mask in a flow map":  {"a: {k: (sensitive)}\nb: 1\n", "a: {k: (sensitive, new value)}\nb: 1\n", "@k.a | -k: (sensitive) | +k: (sensitive, new value)"},
		"an empty object":       {`{}`, `[]`, `@ | -k: "{}" | +k: "[]"`},
		"prose":                 {"note: old", "note: new", `@ | -k: "note: old" | +k: "note: new"`},
	} {
		if got := changedLines(c.before, c.after); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestALongLineIsCutAroundEachChange(t *testing.T) {
	for _, filler := range []string{strings.Repeat("wört ", 2000), strings.Repeat("QUJD", 2000)} {
		got := changedLines(filler+"old1"+filler+"old2"+filler+".", filler+"new1"+filler+"new2"+filler+".")
		for _, want := range []string{"-k: ", "+k: ", "old1", "old2", "new1", "new2", " unchanged) …"} {
			if !strings.Contains(got, want) || len(got) > 1000 {
				t.Fatalf("want %q in a short form of %.2000s", want, got)
			}
		}
	}
}
