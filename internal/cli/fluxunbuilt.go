package cli

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// unbuiltCharts warns of each HelmRelease whose diff comes from an edit to its chart that Flux will pass over.
func unbuiltCharts(pairs []memberPair) (warnings []report.Item) {
	for _, pair := range pairs {
		if pair.keepsItsChart() {
			warnings = append(warnings, report.Item{Subject: pair.after.Path, Text: fmt.Sprintf(
				"has a changed chart, but its version is still %s, so Flux will go on using the former chart. "+
					"Raise the version in Chart.yaml, or set `reconcileStrategy: Revision`.",
				pair.after.Sources[0].ChartVersion)})
		}
	}
	return warnings
}

func (p memberPair) keepsItsChart() bool {
	if !p.before.hasChartDigest() || !p.after.hasChartDigest() {
		return false
	}
	before, after := p.before.Sources[0], p.after.Sources[0]
	if before.ChartVersion != after.ChartVersion || before.ChartDigest == after.ChartDigest {
		return false
	}
	// Another list of values files gives the chart another version in the cluster.
	if !slices.Equal(p.before.Spec.Flux.Artifact.Chart.ValuesFiles, p.after.Spec.Flux.Artifact.Chart.ValuesFiles) {
		return false
	}
	isSame := func(a, b object.Manifest) bool { return reflect.DeepEqual(a.Object, b.Object) }
	return !slices.EqualFunc(before.Manifests, after.Manifests, isSame)
}

func (m member) hasChartDigest() bool {
	return m.Node != nil && len(m.Sources) > 0 && m.Sources[0].ChartDigest != ""
}
