package object_test

import (
	"fmt"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestImpliedDefinitions(t *testing.T) {
	xrd := func(version, more string) string {
		return "{apiVersion: apiextensions.crossplane.io/" + version + ", kind: CompositeResourceDefinition, " +
			"spec: {group: acme.io, names: {kind: XDB}, versions: [{name: v1, served: true}, {name: v0}], " + more + "}}"
	}
	for name, c := range map[string]struct{ obj, want string }{
		"a constraint template": {
			"{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, spec: {crd: {spec: {names: {kind: Labels}}}}}",
			"[{Labels.constraints.gatekeeper.sh [v1alpha1 v1beta1] false}]",
		},
		"a composite with a claim":   {xrd("v1", "claimNames: {kind: DB}"), "[{XDB.acme.io [v1] false} {DB.acme.io [v1] true}]"},
		"a composite of version 2":   {xrd("v2", ""), "[{XDB.acme.io [v1] true}]"},
		"a cluster-scoped composite": {xrd("v2", "scope: Cluster"), "[{XDB.acme.io [v1] false}]"},
		"any other object":           {"{apiVersion: v1, kind: ConfigMap}", "[]"},
	} {
		if got := fmt.Sprint(object.ImpliedDefinitions(sample.Object(c.obj))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
