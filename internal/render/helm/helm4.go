package helm

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	engine4 "helm.sh/helm/v4/pkg/engine"
)

type helm4 struct{}

func (helm4) readsChartAPI(apiVersion string) bool {
	return apiVersion == chart4.APIVersionV1 || apiVersion == chart4.APIVersionV2
}

func (helm4) processDependencies(root *chart.Chart, values Values) (*chart.Chart, error) {
	converter := chartConverter{}
	converted := converter.toHelm4(root)
	err := chartutil4.ProcessDependencies(converted, common.Values(values))
	return converter.toHelm3(converted), err
}

func (helm4) coalesce(root *chart.Chart, values Values) (map[string]any, error) {
	return commonutil.CoalesceValues(chartConverter{}.toHelm4(root), values)
}

func (helm4) render(root *chart.Chart, in engineInput) (map[string]string, error) {
	converted := chartConverter{}.toHelm4(root)
	kubeVersion := in.capabilities.KubeVersion
	capabilities := &common.Capabilities{
		KubeVersion: common.KubeVersion{Version: kubeVersion.Version, Major: kubeVersion.Major, Minor: kubeVersion.Minor},
		APIVersions: common.VersionSet(in.capabilities.APIVersions),
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	options := common.ReleaseOptions(in.options)
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(converted, in.values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	outputs, err := engine4.RenderWithClientProvider(converted, scope, in.client)
	if err != nil {
		return nil, errors.New(asOneChain(err.Error()))
	}
	return outputs, nil
}

func (helm4) trimsDocuments() bool { return false }

// indentedFrame is one step of a chain of calls as Helm 4 lays it out, on three lines.
var indentedFrame = regexp.MustCompile(`(?s)(?:^|\n)([^\n]+:\d+)\n  (executing ` + goString + ` at <.*?>:)\n    `)

// asOneChain gives an error of Helm 4's engine the wording of text/template back.
func asOneChain(message string) string {
	if shortError.MatchString(message) {
		return message
	}
	message = indentedFrame.ReplaceAllString(message, " template: $1: $2 ")
	return strings.TrimSpace(strings.ReplaceAll(message, ":\ntemplate: ", ": template: "))
}

// isHelm4Function asks the engine, which does not export its list of functions. name is an identifier.
func isHelm4Function(name string) bool {
	probe := &chart4.Chart{
		Metadata:  &chart4.Metadata{Name: "probe"},
		Templates: []*common.File{{Name: "templates/_probe", Data: []byte("{{ " + name + " }}")}},
	}
	_, err := engine4.Render(probe, common.Values{})
	return err == nil
}

// chartConverter carries a chart between the types of the two libraries. It holds the original of each file that
// it has converted, since a file is known by its address.
type chartConverter map[*common.File]*chart.File

func (c chartConverter) toHelm4(from *chart.Chart) *chart4.Chart {
	files := func(originals []*chart.File) (converted []*common.File) {
		for _, original := range originals {
			file := &common.File{Name: original.Name, Data: original.Data}
			c[file] = original
			converted = append(converted, file)
		}
		return converted
	}
	to := &chart4.Chart{
		Metadata: convertMetadata[chart4.Metadata](from.Metadata), Values: from.Values, Schema: from.Schema,
		Templates: files(from.Templates), Files: files(from.Files),
	}
	for _, dependency := range from.Dependencies() {
		to.AddDependency(c.toHelm4(dependency))
	}
	return to
}

func (c chartConverter) toHelm3(from *chart4.Chart) *chart.Chart {
	files := func(converted []*common.File) (originals []*chart.File) {
		for _, file := range converted {
			originals = append(originals, c[file])
		}
		return originals
	}
	to := &chart.Chart{
		Metadata: convertMetadata[chart.Metadata](from.Metadata), Values: from.Values, Schema: from.Schema,
		Templates: files(from.Templates), Files: files(from.Files),
	}
	for _, dependency := range from.Dependencies() {
		to.AddDependency(c.toHelm3(dependency))
	}
	return to
}

// convertMetadata cannot fail: the metadata was read from JSON, and has the same fields in both libraries.
func convertMetadata[To, From any](from *From) *To {
	text, _ := json.Marshal(from)
	to := new(To)
	_ = json.Unmarshal(text, to)
	return to
}
