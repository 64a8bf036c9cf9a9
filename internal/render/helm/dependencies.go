package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
)

// addMissingDependencies stands in for `helm dependency build`. What charts/
// holds is used as it is, whatever its version.
func (c *Chart) addMissingDependencies(parent *chart.Chart, files repository.Files, dir string, dependents []string) error {
	if slices.Contains(dependents, dir) {
		return hint.With(fmt.Errorf("the chart %s depends on itself", files.Name(dir)), "Remove one of the dependencies that form the cycle.")
	}
	vendored := slices.Clone(parent.Dependencies())
	loadedFrom := map[string]bool{}
	for _, wanted := range parent.Metadata.Dependencies {
		isVendored := slices.ContainsFunc(vendored, func(held *chart.Chart) bool { return held.Name() == wanted.Name })
		// Aliases of one chart share one copy of it.
		if isVendored || loadedFrom[wanted.Repository] {
			continue
		}
		dependency, err := c.loadDependency(wanted, files, dir, dependents)
		if err != nil {
			return fmt.Errorf("%s: dependency %s: %w", files.Name(path.Join(dir, "Chart.yaml")), wanted.Name, err)
		}
		parent.AddDependency(dependency)
		loadedFrom[wanted.Repository] = true
	}
	return nil
}

func (c *Chart) loadDependency(wanted *chart.Dependency, files repository.Files, dir string, dependents []string) (*chart.Chart, error) {
	const vendor = "Run `helm dependency build` and commit the chart's charts directory."
	relative, isLocal := strings.CutPrefix(wanted.Repository, "file://")
	switch {
	case wanted.Repository == "":
		return nil, hint.With(fmt.Errorf("it names no repository, and is not in %s", files.Name(path.Join(dir, "charts"))),
			"Put the chart there, and check that .helmignore does not hide it.")
	case !isLocal:
		return nil, hint.With(fmt.Errorf("it is not in %s, and pulling it from %s is not supported yet",
			files.Name(path.Join(dir, "charts")), repository.DisplayURL(wanted.Repository)), vendor)
	case path.IsAbs(relative):
		return nil, hint.With(fmt.Errorf("%s is an absolute path", wanted.Repository), "Give the path from the chart, as in file://../common.")
	}
	dependencyDir, err := repository.Join(dir, relative)
	if err != nil {
		return nil, err
	}
	dependency, err := c.loadDirectory(files, dependencyDir, append(dependents, dir))
	if err != nil {
		return nil, err
	}
	if dependency.Name() != wanted.Name || wanted.Version != "" && !chartutil.IsCompatibleRange(wanted.Version, dependency.Metadata.Version) {
		return nil, hint.With(fmt.Errorf("%s holds %s %s, not %s %s",
			files.Name(dependencyDir), dependency.Name(), dependency.Metadata.Version, wanted.Name, wanted.Version),
			"Make the dependency's name and version match that chart.")
	}
	return dependency, nil
}

// warnOfAbsentDependencies tells of enabled dependencies that a vendored
// subchart lacks. Helm renders without them, and says nothing.
func (c *Chart) warnOfAbsentDependencies() {
	eachChart(c.root, func(parent *chart.Chart) {
		for _, wanted := range parent.Metadata.Dependencies {
			if !slices.ContainsFunc(parent.Dependencies(), func(held *chart.Chart) bool { return held.Name() == wanted.Name }) {
				c.warn("In %s, the chart %s is rendered without its dependency %s: its charts directory holds no matching version.",
					c.dir, parent.Name(), wanted.Name)
			}
		}
	})
}
