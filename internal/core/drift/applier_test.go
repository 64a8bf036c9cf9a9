package drift_test

import (
	"cmp"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestDriftBelowAController(t *testing.T) {
	const controller = "kustomize-controller"
	for name, c := range map[string]struct{ rendered, applied, edited, want string }{
		"untouched":           {applied: "a: x"},
		"a changed value":     {applied: "a: x", edited: "a: z", want: ".data.a"},
		"a removed key":       {applied: "a: x, b: x", edited: "a: x", want: ".data.b"},
		"an added key":        {applied: "a: x", edited: "a: x, b: x"},
		"a webhook's rewrite": {rendered: "a: x", applied: "a: X"},
		"a placeholder":       {rendered: "a: " + object.NotKnown, applied: "a: x", edited: "a: z"},
	} {
		manifest := parse(t, configMap(cmp.Or(c.rendered, c.applied))).Object
		live := applied(t, nil, parse(t, configMap(c.applied)), controller)
		if c.edited != "" {
			live = updated(t, live, configMap(c.edited), "kubectl-edit")
		}
		overwritten, err := drift.Overwritten(controller, manifest, live, nil)
		must(t, err)
		erased, err := drift.Erased(manifest, live, nil)
		must(t, err)
		got := ""
		for _, change := range append(overwritten, erased...) {
			got += change.Path.String()
		}
		if got != c.want {
			t.Errorf("%s: got drift in %q, want %q", name, got, c.want)
		}
	}
}
