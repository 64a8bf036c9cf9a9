package acceptance

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	examples := map[string]string{}
	for _, pattern := range []string{"provider/*.tf", "resources/*/*.tf", "data-sources/*/*.tf", "ephemeral-resources/*/*.tf", "actions/*/*.tf"} {
		paths, _ := filepath.Glob(filepath.Join("../../../examples", pattern))
		for _, path := range paths {
			name := filepath.Base(filepath.Dir(path))
			examples[name] = cmp.Or(examples[name], requiredProviders) + readFile(t, path)
		}
	}
	pages, _ := filepath.Glob("../../../docs/*s/*.md")
	for _, page := range pages {
		if name := "gitops_" + strings.TrimSuffix(filepath.Base(page), ".md"); !strings.Contains(page, "guides") && examples[name] == "" {
			t.Errorf("%s has no example", name)
		}
	}
	all := newWorkspace(t, t.TempDir())
	for name, config := range examples {
		all.write(name+".tf", config)
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.write("main.tf", config)
			w.terraform("validate")
		})
	}
	all.terraform("fmt", "-check", "-diff")
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
