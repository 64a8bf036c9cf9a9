package object

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// Splitting loses no document that a separator sets apart, whatever comes before it,
// and neither the encoding nor the line ends change what is found.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"", "kind: A\n---\nkind: B\n", "# note\n--- # note\n...\nkind: A", "%YAML 1.1\n---kind: A\n", `{"kind":"A"} {"kind":"B"}`,
		"kind: A\na: &a {b: |\n", "kind: A\nb: &b [1]\nc: {<<: {d: *b}}\n", "a: &a [*a]", "kind: List\nitems: [{kind: A}, 1]",
	} {
		f.Add(seed)
	}
	found := func(text string) string {
		manifests, err := Decode("f", []byte(text))
		all := fmt.Sprint(err != nil)
		for _, manifest := range manifests {
			all += manifest.Origin.String() + Canonical(manifest.Object)
		}
		return all
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain := found(text)
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r\ufeff") {
			return
		}
		documents := Split("f", []byte(text+"\n---\nkind: Last\n"))
		last, err := documents[len(documents)-1].Manifests()
		if err != nil || len(last) != 1 || last[0].Origin.Line != strings.Count(text, "\n")+3 {
			t.Errorf("the last document is %v, %v", last, err)
		}
		wide := []byte{0xfe, 0xff}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit>>8), byte(unit))
		}
		for _, saved := range []string{string(wide), "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n")} {
			if got := found(saved); got != plain {
				t.Errorf("%q gives %s, not %s", saved, got, plain)
			}
		}
	})
}
