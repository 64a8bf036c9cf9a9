package helm

import (
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Release is the arguments of `helm template`.
type Release struct {
	Name      string
	Namespace string
	Values    Values
	// SensitiveValues lie over Values. Outside a real render they are placeholders.
	SensitiveValues map[string]any
	// HasEncryptedValues tells that some of Values stand for encrypted ones.
	HasEncryptedValues bool
	Cluster            Cluster
	Stage              Stage
	// RecordedSecrets returns those that earlier applies have written for the application. It may be nil.
	RecordedSecrets func() []types.NamespacedName
	// Version is Helm 3 if it is empty.
	Version spec.HelmVersion
	Reader  Reader
	// IsForFlux tells that helm-controller installs the chart, so that its lookups find the cluster's objects.
	IsForFlux bool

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
	// Generated tells that a template asked for a generated value.
	Generated bool
	// IsUpgrade is the flag that the chart was rendered with. ReadsStage tells that the chart may read it.
	IsUpgrade, ReadsStage bool
}

// Template renders the chart: its CRDs, then its templates by name.
func (c *Chart) Template(ctx context.Context, host *intercept.Host, release Release) (Output, error) {
	return limit.InTime(ctx, func(ctx context.Context) (Output, error) { return c.template(ctx, host, release) })
}

func (c *Chart) template(ctx context.Context, host *intercept.Host, release Release) (Output, error) {
	c.library = libraryOf(release.Version)
	version, err := release.Cluster.plainVersion()
	if err != nil {
		return Output{}, err
	}
	if err := c.checkInstallable(release.Name, version.Version); err != nil {
		return Output{}, err
	}
	if release.Values, err = release.Values.Under(release.SensitiveValues); err != nil {
		return Output{}, c.valuesError(err)
	}
	if host.Trace != nil {
		if cause := c.checkConditions(release.Values); cause != nil {
			return Output{}, host.Trace.Doubt(inside(c.dir, "Chart.yaml"), cause)
		}
	}
	if c.root, err = c.library.processDependencies(c.root, release.Values); err != nil {
		return Output{}, c.valuesError(err)
	}
	c.warnOfAbsentDependencies()
	// Templates can change their values, so this copy is never rendered with.
	values, err := c.library.coalesce(c.root, release.Values)
	if err != nil {
		return Output{}, c.valuesError(err)
	}
	if !release.SkipSchemaValidation {
		err := validator{c, host.Real}.validate(values, release)
		// Values that are not all known are checked at apply.
		if err != nil && !unknown.InValue(release.Values) {
			return Output{}, err
		}
	}
	crds, err := c.crds(release)
	if err != nil {
		return Output{}, err
	}
	capabilities := release.Cluster.capabilities(version)
	readsStage := mentions(c.root, values, textMentionsStage)
	run := rendering{Chart: c, host: host, release: release, capabilities: capabilities, values: values}
	if host.Trace != nil {
		if run.removable, err = c.removableKeys(release.Values, values); err != nil {
			return Output{}, c.valuesError(err)
		}
	}
	result, isUpgrade, err := run.executeAtStage(ctx, readsStage)
	if err != nil {
		return Output{}, err
	}
	if err := c.checkDecrypted(values, result.manifests); err != nil {
		return Output{}, err
	}
	if result.usage.Lookup && host.Lookup == nil {
		c.warnOfLookup(release)
	}
	return Output{
		Manifests: append(crds, result.manifests...), Warnings: c.warnings,
		UsedCapabilities: mentions(c.root, values, textMentionsAPIs), Generated: result.usage.Generated,
		IsUpgrade: isUpgrade, ReadsStage: readsStage,
	}, nil
}

func (c *Chart) warnOfLookup(release Release) {
	if release.IsForFlux {
		c.warn("The chart %s calls lookup, which finds nothing here. Flux reads the cluster, so its objects may differ.",
			c.dir)
		return
	}
	c.warn("The chart %s calls lookup, which finds nothing here, as in Argo CD. "+
		"Set any value that it would read from the cluster.", c.dir)
}

func (c *Chart) checkInstallable(releaseName, kubeVersion string) error {
	metadata, file := c.root.Metadata, inside(c.dir, "Chart.yaml")
	switch {
	case !c.library.readsChartAPI(metadata.APIVersion):
		return hint.With(fmt.Errorf("%s: Helm 4 installs no chart with the apiVersion %q", file, metadata.APIVersion),
			"Set the chart's apiVersion to v2, or helm_version to v3.")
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
		// Helm prints each file with one more line break. UTF-16 has to be decoded before that is added.
		text := slices.Concat(object.Text(crd.File.Data), []byte("\n"))
		found, err := object.Decode(c.places[crd.File], text)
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
