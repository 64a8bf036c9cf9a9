package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	examples := map[string]string{}
	for _, pattern := range []string{"provider/*.tf", "resources/*/*.tf", "data-sources/*/*.tf", "actions/*/*.tf"} {
		paths, _ := filepath.Glob(filepath.Join("../../examples", pattern))
		for _, path := range paths {
			examples[filepath.Base(filepath.Dir(path))] = requiredProviders + readFile(t, path)
		}
	}
	examples["README"] = regexp.MustCompile("(?s)```hcl\n(.*?)```").FindStringSubmatch(readFile(t, "../../README.md"))[1]
	pages, _ := filepath.Glob("../../docs/*s/*.md")
	for _, page := range pages {
		if name := "gitops_" + strings.TrimSuffix(filepath.Base(page), ".md"); !strings.Contains(page, "guides") && examples[name] == "" {
			t.Errorf("%s has no example", name)
		}
	}
	for name, config := range examples {
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.write("main.tf", config)
			w.terraform("validate")
			w.terraform("fmt", "-check", "-diff")
		})
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
