package helm

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// Release is the arguments of `helm template`.
type Release struct {
	Name      string
	Namespace string
	Values    Values
	Cluster   Cluster

	SkipCRDs             bool
	SkipTests            bool
	SkipHooks            bool
	SkipSchemaValidation bool
}

// Output is a rendered chart.
type Output struct {
	Manifests []object.Manifest
	Warnings  []string
	// UsedCapabilities tells that the chart may ask which APIs the cluster has.
	UsedCapabilities bool
}

// Template renders the chart as a first install: its CRDs, then its templates
// by name.
func (c *Chart) Template(release Release) (Output, error) {
	capabilities, err := release.Cluster.capabilities()
	if err != nil {
		return Output{}, err
	}
	if err := c.checkInstallable(release.Name, capabilities.KubeVersion.Version); err != nil {
		return Output{}, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(c.root, chartutil.Values(release.Values)); err != nil {
		return Output{}, c.valuesError(err)
	}
	c.warnOfAbsentDependencies()
	// Templates can change their values, so this copy is never rendered with.
	values, err := chartutil.CoalesceValues(c.root, release.Values)
	if err != nil {
		return Output{}, c.valuesError(err)
	}
	if !release.SkipSchemaValidation {
		if err := c.validate(values); err != nil {
			return Output{}, err
		}
	}
	crds, err := c.crds(release)
	if err != nil {
		return Output{}, err
	}
	run := rendering{Chart: c, release: release, capabilities: capabilities, values: values}
	if err := run.checkTplEnds(); err != nil {
		return Output{}, err
	}
	manifests, err := run.execute()
	if err != nil {
		return Output{}, err
	}
	mentioned := mentionsOf(c.root, values)
	if mentioned.unrepeatable {
		if err := run.checkRepeatable(manifests); err != nil {
			return Output{}, err
		}
	}
	return Output{Manifests: append(crds, manifests...), Warnings: c.warnings, UsedCapabilities: mentioned.apiVersions}, nil
}

func (c *Chart) checkInstallable(releaseName, kubeVersion string) error {
	metadata, file := c.root.Metadata, inside(c.dir, "Chart.yaml")
	switch {
	case metadata.Type == "library":
		return hint.With(fmt.Errorf("%s: a library chart cannot be installed", file), "Name a chart that depends on it.")
	case metadata.KubeVersion != "" && !chartutil.IsCompatibleRange(metadata.KubeVersion, kubeVersion):
		return hint.With(fmt.Errorf("%s: the chart needs Kubernetes %s, not %s", file, metadata.KubeVersion, kubeVersion),
			"Use a version of the chart that supports the cluster, or set kube_version.")
	case chartutil.ValidateReleaseName(releaseName) != nil:
		return hint.With(fmt.Errorf("%s: %q is not a valid release name", c.dir, releaseName),
			"Set release_name to at most 53 lower-case letters, digits, dashes and dots.")
	}
	return nil
}

func (c *Chart) crds(release Release) ([]object.Manifest, error) {
	if release.SkipCRDs {
		return nil, nil
	}
	var manifests []object.Manifest
	for _, crd := range c.root.CRDObjects() {
		// Helm prints each file with one more line break.
		found, err := object.Decode(c.places[crd.File], slices.Concat(object.Text(crd.File.Data), []byte("\n")))
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, found...)
	}
	return manifests, nil
}

func (c *Chart) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// rendering is a chart that is ready for Helm's engine.
type rendering struct {
	*Chart
	release      Release
	capabilities *chartutil.Capabilities
	// values are the release's over the chart's.
	values map[string]any
}

// scope returns a fresh copy of what templates see as their dot.
func (r rendering) scope() (chartutil.Values, error) {
	options := chartutil.ReleaseOptions{Name: r.release.Name, Namespace: r.release.Namespace, Revision: 1, IsInstall: true}
	// Helm's validator is skipped, as it would follow a schema's references.
	top, err := chartutil.ToRenderValuesWithSchemaValidation(r.root, r.release.Values, options, r.capabilities, true)
	if err != nil {
		return nil, r.valuesError(err)
	}
	return top, nil
}

func (r rendering) execute() ([]object.Manifest, error) {
	top, err := r.scope()
	if err != nil {
		return nil, err
	}
	templates := r.templates()
	var cluster emptyCluster
	outputs, err := engine.RenderWithClientProvider(r.root, top, &cluster)
	if err != nil {
		return nil, r.templateError(err, templates)
	}
	if cluster.asked {
		r.warn("The chart %s calls lookup, which finds nothing here, as in Argo CD. Set any value that it would read from the cluster.", r.dir)
	}
	var manifests []object.Manifest
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		found, err := r.decode(r.places[templates[name]], outputs[name])
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, found...)
	}
	return manifests, nil
}

// templates returns the templates by the names that the engine gives them.
func (c *Chart) templates() map[string]*chart.File {
	templates := map[string]*chart.File{}
	eachChart(c.root, func(owner *chart.Chart) {
		for _, template := range owner.Templates {
			templates[path.Join(owner.ChartFullPath(), template.Name)] = template
		}
	})
	return templates
}
