package flux

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestTheStandingOfANestedObject(t *testing.T) {
	const (
		commit        = "0123456789abcdef0123456789abcdef01234567"
		kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization"
		release       = "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease"
		atCommit      = "lastAppliedRevision: 'main@sha1:" + commit + "'"
		counted       = ", inventory: {entries: [{id: shop_web__ConfigMap, v: v1}]}"
		heals         = "driftDetection: {mode: enabled}"
	)
	at := func(version string) string { return "history: [{chartVersion: " + version + "}]" }
	for name, c := range map[string]struct {
		kind, spec, status, version string
		isStale                     bool
		want                        string
	}{
		"at the rendered commit":     {kind: kustomization, status: atCommit, want: "arrived"},
		"at another commit":          {kind: kustomization, status: "lastAppliedRevision: 'main@sha1:fedc'"},
		"ready at an earlier spec":   {kind: kustomization, status: atCommit, isStale: true},
		"a deleted workload":         {kind: kustomization, status: atCommit + counted, want: "arrived, drifted"},
		"suspended":                  {kustomization, "suspend: true", atCommit, "", false, "arrived, unhealed"},
		"a release that cannot heal": {release, "", at("1.0.0"), "1.0.0", false, "arrived, unhealed"},
		"another chart":              {release, heals, at("1.0.0"), "1.1.0", false, ""},
		"a chart's generation":       {release, heals, at("1.0.0+2"), "1.0.0+1", false, "arrived"},
		"a chart's commit":           {release, heals, at("1.0.0+0123456789ab"), "1.0.0+0123456789ab", false, "arrived"},
		"a chart of another commit":  {release, heals, at("1.0.0+fedcba987654"), "1.0.0+0123456789ab", false, ""},
	} {
		generation := 2
		if c.isStale {
			generation++
		}
		consumer := sample.Object(fmt.Sprintf(`{%s, metadata: {name: apps, generation: %d}, spec: {%s}, status: {%s,
			conditions: [{type: Ready, status: "True", observedGeneration: 2}]}}`, c.kind, generation, c.spec, c.status))
		node := &tree.Node{
			Identity: object.IDOf("", consumer), Sources: []render.Resolved{{Revision: commit, ChartVersion: c.version}},
		}
		web := sample.Object("{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}}")
		workload := &tree.Object{ID: object.IDOf("", web), Manifest: object.Manifest{Unstructured: web}}
		live := map[object.ID]*unstructured.Unstructured{node.Identity: consumer}
		find := func(id object.ID) (*unstructured.Unstructured, bool) { return live[id], true }

		standing := nestedStanding(node, kustomizeController, []*tree.Object{workload}, find)
		got := ""
		if standing.Arrived {
			got = "arrived"
		}
		if len(standing.Drift) > 0 {
			got += ", drifted"
		}
		if standing.WhyLasting != "" {
			got += ", unhealed"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
