package artifact

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Generate follows a recipe, whose inputs are by alias. It returns nil if the recipe yields no artifact of that name.
func Generate(name string, recipe spec.Recipe, inputs map[string]Set) (Set, error) {
	captured, isMade := capturesFor(name, recipe, inputs)
	if !isMade {
		return nil, nil
	}
	made := newStage()
	for i, step := range recipe.Copy {
		alias, glob := SplitAlias(captured.Replace(step.From))
		target, to := SplitAlias(captured.Replace(step.To))
		if target != "artifact" {
			return nil, hint.With(fmt.Errorf("copy[%d] goes to %s", i, step.To), "Start the path with @artifact/.")
		}
		c := copying{step: step, from: glob, to: to, input: inputs[alias], made: made}
		if err := c.run(); err != nil {
			return nil, hint.With(fmt.Errorf("copy[%d], from %s: %w", i, step.From, err),
				"Correct that step of the ArtifactGenerator.")
		}
	}
	return made.files, nil
}

// SplitAlias takes "@<alias>/<path>" apart.
func SplitAlias(text string) (alias, rest string) {
	alias, rest, _ = strings.Cut(strings.TrimPrefix(text, "@"), "/")
	return alias, rest
}

var capture = regexp.MustCompile(`\{\w+\}`)

// Pattern returns an expression for the texts that a template with captures, such as {app}, can give.
func Pattern(template string) string {
	parts := capture.Split(template, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(parts, "([^/]+)")
}

// capturesFor finds the directory for which a recipe yields the name, and returns what fills in its captures.
func capturesFor(name string, recipe spec.Recipe, inputs map[string]Set) (*strings.Replacer, bool) {
	if recipe.PathPattern == "" {
		return strings.NewReplacer(), recipe.Name == name
	}
	alias, pattern := SplitAlias(recipe.PathPattern)
	directory, err := regexp.Compile("^" + Pattern(pattern) + "/")
	if err != nil {
		return nil, false
	}
	captures := capture.FindAllString(pattern, -1)
	for _, file := range inputs[alias].Names() {
		match := directory.FindStringSubmatch(file)
		if match == nil {
			continue
		}
		var pairs []string
		for i, key := range captures {
			pairs = append(pairs, key, match[i+1])
		}
		captured := strings.NewReplacer(pairs...)
		if strings.EqualFold(captured.Replace(recipe.Name), name) {
			return captured, true
		}
	}
	return nil, false
}
