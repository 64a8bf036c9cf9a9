package chart

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
)

// However an index is laid out, the short cut never makes up a version's fields.
func FuzzIndex(f *testing.F) {
	for _, seed := range []string{
		"apiVersion: v1\nentries:\n  a:\n  - version: 1.0.0\n    urls: [a.tgz]\n  b:\n    - {version: '2', urls: [b]}\ngenerated: x\n",
		"entries:\r\n  a:\r\n  - &r {version: '1', urls: [u]}\r\n  b:\r\n  - *r\r\n", "entries: {a: [{version: '1', urls: [u]}]}", "entries:\n  a: []\n# note\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		quick, err := parseIndex(text)
		whole, wholeErr := parseWholeIndex(text)
		for _, name := range quick.names() {
			got := quick.versions(name)
			if want := whole.versions(name); err == nil && wholeErr == nil && len(got) > 0 && len(want) > 0 && !reflect.DeepEqual(got, want) {
				t.Errorf("%s has %v, but %v when all is parsed", name, got, want)
			}
		}
	})
}

// A link in an index leads to no file, and takes the repository's logins to no other server.
func FuzzLinks(f *testing.F) {
	for _, seed := range []string{"a.tgz", "//other/a", "https://host:443/a", "http://host/a", "oci://host/a", "file:///a", "../../a?b#c"} {
		f.Add(seed)
	}
	repo, err := parseLocation("https://me:secret@host/charts?token=secret")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, written string) {
		_, _ = parseLocation(written)
		link, err := url.Parse(written)
		if err != nil || strings.Contains(written, "secret") {
			return
		}
		at, err := repo.follow(link)
		if err == nil && at.origin() != repo.origin() && (at.url.Scheme == "file" || at.loginURL == repo.loginURL || strings.Contains(at.url.String(), "secret")) {
			t.Errorf("%q leads to %s, with the logins of %s", written, at.url, at.loginURL)
		}
	})
}
