package cli

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// unbuiltCharts warns of each HelmRelease whose chart has an edit that Flux will pass over.
func unbuiltCharts(pairs []memberPair) (warnings []report.Item) {
	for _, pair := range pairs {
		if pair.hasEditedChart() && !pair.getsEditedChart() {
			// What follows the plus sign may be Flux's, and in no file.
			version, _, _ := strings.Cut(pair.after.Sources[0].ChartVersion, "+")
			warnings = append(warnings, report.Item{Subject: pair.after.Path, Text: fmt.Sprintf(
				"has a changed chart, but its version is still %s, so Flux will go on using the former chart. "+
					"Raise the version in Chart.yaml, or set `reconcileStrategy: Revision`.", version)})
		}
	}
	return warnings
}

// hasEditedChart reports a chart that differs under the same name and version.
func (p memberPair) hasEditedChart() bool {
	if !p.before.hasChartDigest() || !p.after.hasChartDigest() {
		return false
	}
	before, after := p.before.Sources[0], p.after.Sources[0]
	isNamedAlike := before.ChartName == after.ChartName && before.ChartVersion == after.ChartVersion
	return isNamedAlike && before.ChartDigest != after.ChartDigest
}

// getsEditedChart reports whether Flux both builds the chart again and has a reason to upgrade the release.
func (p memberPair) getsEditedChart() bool {
	before, after := p.before.Spec.Flux, p.after.Spec.Flux
	if before.Artifact.Chart.SpecDigest == after.Artifact.Chart.SpecDigest {
		return false
	}
	// With values files, the version in the cluster counts the changes of the HelmChart.
	getsNewVersion := len(after.Artifact.Chart.ValuesFiles) > 0
	return getsNewVersion || !reflect.DeepEqual(before.Release, after.Release)
}

func (m member) hasChartDigest() bool {
	return m.Node != nil && len(m.Sources) > 0 && m.Sources[0].ChartDigest != ""
}
