package lifecycle

import (
	"fmt"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestMovedIn(t *testing.T) {
	for _, test := range []struct{ typeName, state, want string }{
		{"helm_release", `{"name": "shop", "namespace": "web", "manifest": "{}"}`, "the Helm release web/shop"},
		{"helm_release", `{"name": "shop", "namespace": null}`, "the Helm release default/shop"},
		{"helm_release", `{"name": null, "manifest": null}`, "its state has no name"},
		{"kubernetes_manifest", `{"manifest": {"value": {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "web"}}}}`, "Namespace web"},
		{"kubernetes_manifest", `{"manifest": null}`, "its state has no name"},
		{"kubectl_manifest", `{"yaml_body": "apiVersion: v1\nkind: Service\nmetadata: {name: web, namespace: a}"}`, "Service a/web"},
		{"kubectl_manifest", `{"yaml_body": "{apiVersion: v1, kind: Service, metadata: {name: web}}", "override_namespace": "b"}`, "Service b/web"},
		{"kubectl_manifest", `{"yaml_body": "{"}`, "its state has no name"},
		{"argocd_application", `{"metadata": [{"name": "shop", "namespace": "apps"}]}`, "Application.argoproj.io apps/shop"},
		{"argocd_application_set", `{"metadata": [{"name": "shop", "namespace": ""}]}`, "ApplicationSet.argoproj.io argocd/shop"},
		{"argocd_application", `{"metadata": []}`, "its state has no name"},
		{"kubernetes_namespace", `{"name": "web"}`, "it is of another type"},
	} {
		memory, err := MovedIn(test.typeName, []byte(test.state))
		got := memory.Predecessor.String()
		if err != nil {
			got = fmt.Sprint(err)
		}
		if got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.typeName, test.state, got, test.want)
		}
	}
}

func TestPredecessorKnowsItsRelease(t *testing.T) {
	values := map[string]any{"replicas": int64(2)}
	for name, test := range map[string]struct {
		metadata          string
		upgraded, differs bool
	}{
		"installed":          {`{"revision": 1, "version": "1.0.0", "values": "{\"replicas\":2}"}`, false, false},
		"upgraded":           {`{"revision": 2, "version": "1.0.0"}`, true, false},
		"of provider 2":      {`[{"revision": 3, "version": "0.9.0"}]`, true, true},
		"other values":       {`{"revision": 1, "values": "{}"}`, false, true},
		"with set_sensitive": {`{"revision": 1, "values": "{\"replicas\":\"(sensitive value)\"}"}`, false, false},
		"no metadata":        {`null`, false, false},
	} {
		got, _ := releaseOf([]byte(`{"name": "shop", "metadata": ` + test.metadata + `}`))
		if got.Upgraded != test.upgraded || got.Differs("1.0.0", values, true) != test.differs {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}

func TestAMoveRemembersNoSecret(t *testing.T) {
	for name, test := range map[string]struct{ typeName, state string }{
		"set_sensitive":    {"helm_release", `{"name": "a", "set_sensitive": [{"name": "pin", "value": "marker"}]}`},
		"values":           {"helm_release", `{"name": "a", "values": ["password: marker"]}`},
		"a Secret":         {"kubectl_manifest", `{"yaml_body": "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: marker}}"}`},
		"sensitive_fields": {"kubectl_manifest", `{"yaml_body": "{apiVersion: a.b/v1, kind: A, metadata: {name: a}, spec: {b: [marker]}}", "sensitive_fields": ["spec"]}`},
	} {
		memory, err := MovedIn(test.typeName, []byte(test.state))
		if stored := object.Canonical(memory); err != nil || object.RedactTexts(stored, []string{"marker"}) != stored {
			t.Errorf("%s: got %s, %v", name, stored, err)
		}
	}
}
