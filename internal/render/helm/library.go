package helm

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// library is all that differs between the major versions of Helm. They load a chart, check its schema and
// parse --set alike, so the rest of the package does that once, in Helm 3's types.
type library interface {
	// readsChartAPI reports whether a chart may have this apiVersion.
	readsChartAPI(apiVersion string) bool
	// processDependencies returns the chart with a subchart for each enabled alias, and with imported values.
	// It may change root. The result shares root's files.
	processDependencies(root *chart.Chart, values Values) (*chart.Chart, error)
	// coalesce returns a copy of the values, laid over those of the chart.
	coalesce(root *chart.Chart, values Values) (map[string]any, error)
	// render returns the output of each template. A template's error is worded as by Helm 3.
	render(root *chart.Chart, in engineInput) (map[string]string, error)
	// trimsDocuments reports whether the white space at the end of every document is dropped.
	trimsDocuments() bool
}

// engineInput is what a library's engine is given beside the chart.
type engineInput struct {
	values       Values
	options      chartutil.ReleaseOptions
	capabilities *chartutil.Capabilities
	client       engine.ClientProvider
}

func libraryOf(version spec.HelmVersion) library {
	if version == spec.Helm4 {
		return helm4{}
	}
	return helm3{}
}

type helm3 struct{}

func (helm3) readsChartAPI(string) bool { return true }

func (helm3) processDependencies(root *chart.Chart, values Values) (*chart.Chart, error) {
	return root, chartutil.ProcessDependenciesWithMerge(root, chartutil.Values(values))
}

func (helm3) coalesce(root *chart.Chart, values Values) (map[string]any, error) {
	return chartutil.CoalesceValues(root, values)
}

func (helm3) render(root *chart.Chart, in engineInput) (map[string]string, error) {
	// Helm's validator is skipped, as it would follow a schema's references.
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(root, in.values, in.options, in.capabilities, true)
	if err != nil {
		return nil, err
	}
	return engine.RenderWithClientProvider(root, scope, in.client)
}

func (helm3) trimsDocuments() bool { return true }
