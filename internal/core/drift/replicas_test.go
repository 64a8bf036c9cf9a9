package drift_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestReplicasAreHandedOver(t *testing.T) {
	const four, six, null = ", replicas: 4", ", replicas: 6", ", replicas: null"
	for name, c := range map[string]struct {
		before, scaledBy, after string
		loses                   bool
		want                    string
	}{
		"they leave the source":        {before: four, loses: true, want: four},
		"they become null":             {before: four, after: null, loses: true, want: four},
		"null after a person's scale":  {before: four, scaledBy: "kubectl/scale", after: null, loses: true, want: six},
		"the autoscaler has them":      {before: four, scaledBy: "autoscaler/scale", want: six},
		"the source still states them": {before: four, after: six, want: six},
		"there were none":              {before: ", replicas: 0"},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, deployment(c.before, ""), "")
			if c.scaledBy != "" {
				o.live = updated(t, o.live, deployment(six, ""), c.scaledBy)
			}
			next := deployment(c.after, "")
			if loses := drift.LosesReplicas(parse(t, next).Object, o.live); loses != c.loses {
				t.Fatalf("LosesReplicas is %t", loses)
			}
			if c.loses {
				o.live.SetManagedFields(drift.HoldReplicas(o.live))
			}
			o.reapply(t, next, nil)
			expectContents(t, o.live, deployment(c.want, ""))
			expectChanges(t, o.changes(t, nil), "")
		})
	}
}

func TestScales(t *testing.T) {
	for spec, want := range map[string]bool{
		"scaleTargetRef: {kind: Deployment, name: web}":  true,
		"scaleTargetRef: {name: web}":                    true,
		"scaleTargetRef: {kind: StatefulSet, name: web}": false,
		"scaleTargetRef: {kind: Deployment, name: api}":  false,
		"targetRef: {kind: Deployment, name: web}":       false,
	} {
		if got := drift.Scales(parse(t, widget(spec)).Object, sample.ID("Deployment.apps shop/web")); got != want {
			t.Errorf("%s: got %t", spec, got)
		}
	}
}
