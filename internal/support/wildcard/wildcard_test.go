package wildcard

import "testing"

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"", "", true},
		{"", "apps", false},
		{"*.io", "a.cilium.io", true},
		{"https://*", "https://eu.example/path", true},
		{"{apps,batch}", "batch", true},
		{"[", "[", false},
		{"apps{", "apps", false},
	} {
		if got := Matches(c.pattern, c.name); got != c.want {
			t.Errorf("Matches(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}
