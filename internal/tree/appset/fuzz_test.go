package appset

import (
	"io/fs"
	"path"
	"strings"
	"testing"
)

// A walk that skips what a pattern does not reach loses no match.
func FuzzPatterns(f *testing.F) {
	for _, seed := range [][2]string{{"a/*.yaml", "a/b/c.yaml"}, {"a/", "a/b"}, {"*/[!x]?", "a/bc"}, {`a\*/b`, "a*/b"}, {".", "a/b"}, {"./a/../b", "b/c"}, {"../a", "a"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		p, err := parsePathspec(text)
		if err != nil || !fs.ValidPath(name) || strings.Contains(text+name, "\x00") || !p.matches(name) {
			return
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if !p.reaches(dir) {
				t.Errorf("%q matches %q, but does not reach %q", text, name, dir)
			}
		}
	})
}

// Text changes only where a placeholder names a parameter, and a value is not read again.
func FuzzLegacyTemplates(f *testing.F) {
	for _, seed := range []string{"", "{{a}}", "{{ a }}{{b}}", "{{{{a}}}}", "{{a", "}}{{\na}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := substitute(text, nil); err == nil && got != text {
			t.Errorf("without parameters it gives %q", got)
		}
		if got, err := substitute("<{{ a }}>", parameters{"a": text}); err != nil || got != "<"+text+">" {
			t.Errorf("as a value it gives %q, %v", got, err)
		}
	})
}
