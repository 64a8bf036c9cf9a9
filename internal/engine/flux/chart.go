package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// buildChart returns the version of the release's HelmChart once that is built from a current source.
//
// A HelmRepository fetches its index once an interval. A chart that asks for a newer
// version stalls until then, while the repository stays ready and the release just waits.
func (d delivery) buildChart(ctx context.Context, source *control.Object, template map[string]any) (string, error) {
	chart, err := d.awaitChart(ctx, template)
	if err != nil {
		return "", err
	}
	defer d.request.Await(chart.String(), "")
	// A chart whose source has no artifact yet waits for that, and may never be decided.
	if stateOf(source).isReady() || stateOf(source).isRegistry() {
		if err := d.reconciler.await(ctx, chart, state.isDecided); err != nil {
			return "", err
		}
	}
	if s := stateOf(chart); s.isReady() && isRevision(s.Status.Artifact.Revision, d.revision) {
		return s.Status.Artifact.Revision, nil
	}
	if source.GetKind() == spec.HelmRepository.Kind && !stateOf(source).isRegistry() {
		if err := d.reconciler.reconcile(ctx, source, nil); err != nil {
			return "", err
		}
	}
	for attempt, pause := 1, cluster.Backoff(); ; attempt++ {
		err := d.reconciler.reconcile(ctx, chart, nil)
		s := stateOf(chart)
		// Until source-controller's cache has the new index, the chart's answer is about the old one.
		isCurrent := s.Status.ObservedSourceArtifactRevision == stateOf(source).Status.Artifact.Revision
		isBuilt := err == nil && isRevision(s.Status.Artifact.Revision, d.revision)
		isLast := attempt == attempts/2 || ctx.Err() != nil
		if isBuilt || isCurrent || isLast {
			return s.Status.Artifact.Revision, err
		}
		if err := cluster.Pause(ctx, pause()); err != nil {
			return "", err
		}
	}
}

// awaitChart returns the HelmChart once helm-controller has made it from the release's template.
func (d delivery) awaitChart(ctx context.Context, template map[string]any) (*control.Object, error) {
	// A HelmChart is in the namespace of its source.
	namespace := cmp.Or(object.String(template, "sourceRef", "namespace"), d.consumer.GetNamespace())
	name := helmChartName(d.consumer)
	for isLast := false; ; isLast = true {
		chart, err := control.Get(ctx, d.request.Client, spec.HelmChart, namespace, name)
		if err != nil {
			return nil, err
		}
		if chart != nil && isMadeFrom(chart, template) {
			return chart, d.reconciler.flux.Check(chart.Unstructured)
		}
		if isLast {
			return nil, hint.With(fmt.Errorf("%s has no chart: %s", d.consumer, stateOf(d.consumer).message()),
				"Correct it, and apply again.")
		}
		// helm-controller writes the chart before it echoes a request.
		if err := d.reconciler.request(ctx, d.consumer, nil); err != nil {
			return nil, err
		}
	}
}

func isMadeFrom(chart *control.Object, template map[string]any) bool {
	fields := object.Map(chart.Object, "spec")
	compared := [][]string{{"chart"}, {"version"}, {"sourceRef", "kind"}, {"sourceRef", "name"}}
	return !slices.ContainsFunc(compared, func(names []string) bool {
		wanted := object.String(template, names...)
		return wanted != "" && wanted != object.String(fields, names...)
	})
}

// helmChartName returns the name of the HelmChart that helm-controller makes for a HelmRelease.
func helmChartName(release *control.Object) string {
	return release.GetNamespace() + "-" + release.GetName()
}
