package helm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// addMissingDependencies stands in for `helm dependency build`. What charts/
// holds is used as it is, whatever its version.
func (c *Chart) addMissingDependencies(
	ctx context.Context, parent *chart.Chart, files repository.Files, dir string, dependents []string,
) error {
	if slices.Contains(dependents, dir) {
		return hint.With(fmt.Errorf("the chart %s depends on itself", files.Name(dir)),
			"Remove one of the dependencies that form the cycle.")
	}
	vendored := slices.Clone(parent.Dependencies())
	isMissing := func(wanted *chart.Dependency) bool {
		return !hasChart(vendored, wanted.Name)
	}
	if !slices.ContainsFunc(parent.Metadata.Dependencies, isMissing) {
		return nil
	}
	locked, err := lockedDependencies(parent)
	if err != nil {
		return fmt.Errorf("%s: %w", files.Name(path.Join(dir, "Chart.yaml")), err)
	}
	for _, wanted := range locked {
		if !isMissing(wanted) {
			continue
		}
		dependency, err := c.loadDependency(ctx, wanted, files, dir, dependents)
		if err != nil {
			return fmt.Errorf("%s: dependency %s: %w", files.Name(path.Join(dir, "Chart.yaml")), wanted.Name, err)
		}
		// Aliases of one chart share one copy of it.
		isAdded := slices.ContainsFunc(parent.Dependencies(), func(added *chart.Chart) bool {
			return added.Name() == dependency.Name() && added.Metadata.Version == dependency.Metadata.Version
		})
		if !isAdded {
			parent.AddDependency(dependency)
		}
	}
	return nil
}

func (c *Chart) loadDependency(
	ctx context.Context, wanted *chart.Dependency, files repository.Files, dir string, dependents []string,
) (*chart.Chart, error) {
	scheme, relative, _ := strings.Cut(wanted.Repository, "://")
	switch {
	case wanted.Repository == "":
		return nil, hint.With(fmt.Errorf("it names no repository, and is not in %s", files.Name(path.Join(dir, "charts"))),
			"Put the chart there, and check that .helmignore does not hide it.")
	case scheme == "http" || scheme == "https" || scheme == "oci":
		return c.pullDependency(ctx, wanted)
	case scheme != "file":
		return nil, hint.With(fmt.Errorf("%s is not an http, https, oci or file URL",
			repository.DisplayURL(wanted.Repository)),
			"The provider runs no Helm plugins. "+
				"Name such a URL, or run `helm dependency build` and commit the charts directory.")
	case path.IsAbs(relative):
		return nil, hint.With(fmt.Errorf("%s is an absolute path", wanted.Repository),
			"Give the path from the chart, as in file://../common.")
	}
	dependencyDir, err := repository.Join(dir, relative)
	if err != nil {
		return nil, err
	}
	dependency, err := c.loadDirectory(ctx, files, dependencyDir, append(dependents, dir))
	if err != nil {
		return nil, err
	}
	return dependency, checkIsWanted(dependency, wanted, files.Name(dependencyDir))
}

// pullDependency takes the archive as it is: Helm builds no dependency's own dependencies.
func (c *Chart) pullDependency(ctx context.Context, wanted *chart.Dependency) (*chart.Chart, error) {
	pulled, err := c.pull(ctx, wanted.Repository, wanted.Name, cmp.Or(wanted.Version, AnyVersion))
	if err != nil {
		return nil, err
	}
	contents, err := pulled.unpack(&c.archives)
	if err != nil {
		return nil, err
	}
	dependency, err := c.assemble(pulled.place(), contents)
	if err != nil {
		return nil, err
	}
	return dependency, checkIsWanted(dependency, wanted, pulled.place())
}

func checkIsWanted(found *chart.Chart, wanted *chart.Dependency, place string) error {
	hasVersion := wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, found.Metadata.Version)
	if found.Name() == wanted.Name && hasVersion {
		return nil
	}
	return hint.With(fmt.Errorf("%s holds %s %s, not %s %s", place, found.Name(),
		found.Metadata.Version, wanted.Name, wanted.Version),
		"Make the dependency's name and version match that chart, and run `helm dependency update` if there is a lock file.")
}

// warnOfAbsentDependencies tells of enabled dependencies that a vendored
// subchart lacks. Helm renders without them, and says nothing.
func (c *Chart) warnOfAbsentDependencies() {
	eachChart(c.root, func(parent *chart.Chart) {
		for _, wanted := range parent.Metadata.Dependencies {
			if !hasChart(parent.Dependencies(), wanted.Name) {
				c.warn(warncode.MissingDependency.Label("In %s, the chart %s is rendered without its dependency %s: "+
					"its charts directory holds no matching version."),
					c.dir, parent.Name(), wanted.Name)
			}
		}
	})
}

func hasChart(charts []*chart.Chart, name string) bool {
	return slices.ContainsFunc(charts, func(c *chart.Chart) bool { return c.Name() == name })
}
