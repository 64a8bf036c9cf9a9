package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A matrix or merge may hold another, which may not hold a third.
const maxCombinations = 2

// validateGenerators checks generators that lie inside depth matrix or merge generators.
func validateGenerators(at string, generators []Generator, depth int) error {
	for i, generator := range generators {
		if err := generator.validate(fmt.Sprintf("%s[%d]", at, i), depth); err != nil {
			return err
		}
	}
	return nil
}

func (g Generator) validate(at string, depth int) error {
	kind, err := chooseOne(at, "generator", map[string]bool{
		"list": g.List != nil, "clusters": g.Clusters != nil, "git": g.Git != nil, "matrix": g.Matrix != nil,
		"merge": g.Merge != nil, "pullRequest": g.PullRequest != nil, "scmProvider": g.SCMProvider != nil,
		"plugin": g.Plugin != nil,
	}, map[string]bool{"clusterDecisionResource": g.ClusterDecisionResource != nil})
	if err != nil {
		return err
	}
	if err := g.Selector.validate(at + ".selector"); err != nil {
		return err
	}
	at += "." + kind
	switch {
	case (g.Matrix != nil || g.Merge != nil) && depth == maxCombinations:
		return hint.With(fmt.Errorf("%s: matrix and merge generators nest only one level deep", at),
			"Split it into several generators, or several sets.")
	case g.Matrix != nil:
		return g.Matrix.validate(at, depth)
	case g.Merge != nil:
		return g.Merge.validate(at, depth)
	case g.Clusters != nil:
		return g.Clusters.Selector.validate(at + ".selector")
	case g.Git != nil:
		return g.Git.validate(at)
	case g.PullRequest != nil:
		return g.PullRequest.validate(at)
	case g.SCMProvider != nil:
		return g.SCMProvider.validate(at)
	case g.Plugin != nil:
		return required(at+".configMapRef.name", g.Plugin.ConfigMapRef.Name)
	}
	return nil
}

func (m MatrixGenerator) validate(at string, depth int) error {
	if len(m.Generators) != 2 {
		return hint.With(fmt.Errorf("%s: a matrix takes exactly two generators, not %d", at, len(m.Generators)),
			"Give it two. To combine three, make one of the two a matrix.")
	}
	return validateGenerators(at+".generators", m.Generators, depth+1)
}

func (m MergeGenerator) validate(at string, depth int) error {
	if len(m.Generators) < 2 {
		return hint.With(fmt.Errorf("%s: a merge takes at least two generators, not %d", at, len(m.Generators)),
			"Give it a base generator, and one or more that override it.")
	}
	if len(m.MergeKeys) == 0 {
		return hint.With(fmt.Errorf("%s.mergeKeys is missing", at), "Name the parameters that identify a row.")
	}
	return validateGenerators(at+".generators", m.Generators, depth+1)
}

func (g GitGenerator) validate(at string) error {
	if len(g.Directories)+len(g.Files) == 0 {
		return hint.With(fmt.Errorf("%s has neither directories nor files", at), "Give one of them, with at least one path.")
	}
	return required(at+".repoURL", g.RepoURL)
}

// chooseOne returns the one choice that is made. Both maps say, by name, whether a choice is made.
func chooseOne(at, what string, supported, unsupported map[string]bool) (string, error) {
	choices := strings.Join(slices.Sorted(maps.Keys(supported)), ", ")
	if refused := chosenNames(unsupported); len(refused) > 0 {
		err := fmt.Errorf("%s: the %s %s is not supported", at, refused[0], what)
		return "", hint.With(gap.Unavailable(err), "Use one of: %s.", choices)
	}
	switch chosen := chosenNames(supported); len(chosen) {
	case 0:
		return "", hint.With(fmt.Errorf("%s names no %s", at, what),
			"Give one of: %s. One without settings is written {}.", choices)
	case 1:
		return chosen[0], nil
	default:
		return "", hint.With(fmt.Errorf("%s names more than one %s: %s", at, what, strings.Join(chosen, " and ")),
			"Give each its own entry in the list of generators.")
	}
}

func chosenNames(choices map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(choices)), func(name string) bool { return !choices[name] })
}

func required(at, value string) error {
	if value == "" {
		return hint.With(fmt.Errorf("%s is missing", at), "Set it.")
	}
	return nil
}
