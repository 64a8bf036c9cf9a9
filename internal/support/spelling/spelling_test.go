package spelling

import "testing"

func TestMeant(t *testing.T) {
	names := []string{"git", "list", "match_labels", "targetNamespace"}
	for word, want := range map[string]string{
		"lst":              "list",
		"matchLabels":      "match_labels",
		"target_namespace": "targetNamespace",
		"targetNamespaec":  "targetNamespace",
		"lsit":             "list",
		"gti":              "git",
		"tsil":             "",
		"gut":              "git",
		"gum":              "",
		"namespace":        "",
	} {
		if got := Meant(names, word); got != want {
			t.Errorf("Meant(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	for want, names := range map[string][]string{
		"none":                         nil,
		"v1.3, v1.1, v2.0, main":       {"main", "v1.1", "v2.0", "v1.3"},
		"v1.8, v1.7, v1.6, v1.5, v1.4": {"v1.3", "v1.4", "v1.5", "v1.6", "v1.7", "v1.8"},
	} {
		if got := Nearest(names, "v1.2"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
