package handover_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestSensitiveParametersReachTheControllerLiterally(t *testing.T) {
	for engine, want := range map[spec.Engine]string{
		spec.ArgoCD: `{"forceString":true,"name":"env[0].value","value":"\\{a\\,$$b\\\\}"}`,
		spec.Flux:   "env:\n- name: PASSWORD\n  value: '{a,$b\\}'\n",
	} {
		manifest, application := decodeApplication(t, "sources: [{"+repository+", path: app}]")
		values := map[string]any{"env": []any{map[string]any{"name": "PASSWORD"}}}
		node := &tree.Node{Path: "shop", Spec: application, Sources: []render.Resolved{
			{Source: application.Sources[0], Tool: render.Helm, Revision: "abc", Values: values},
		}}
		handed := &tree.Tree{
			Root:  tree.Root{Application: &application, Manifest: manifest, Engine: engine, ControlNamespace: "control"},
			Nodes: []*tree.Node{node}, Reviewed: map[string]record.Reviewed{"shop": {Revisions: []string{"abc"}}},
		}
		env := environment{parameters: map[string]string{"env[0].value": `{a,$b\}`}}
		if err := handover.Translate(t.Context(), handed, env); err != nil {
			t.Fatal(err)
		}
		var got string
		for _, obj := range handed.Objects {
			decoded, _ := base64.StdEncoding.DecodeString(object.String(obj.Object, "data", "values.yaml"))
			got += object.Canonical(obj.Object) + string(decoded)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: want %s in %s", engine, want, got)
		}
	}
}
