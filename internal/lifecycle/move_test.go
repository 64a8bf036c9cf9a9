package lifecycle

import (
	"fmt"
	"testing"
)

func TestPredecessorOf(t *testing.T) {
	for _, test := range []struct{ typeName, state, want string }{
		{"helm_release", `{"name": "shop", "namespace": "web", "manifest": "{}"}`, "the Helm release web/shop"},
		{"helm_release", `{"name": "shop", "namespace": null}`, "the Helm release default/shop"},
		{"helm_release", `{"name": null, "manifest": null}`, "its state has no name"},
		{"kubernetes_manifest", `{"manifest": {"value": {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "web"}}}}`, "Namespace web"},
		{"kubernetes_manifest", `{"manifest": null}`, "its state has no name"},
		{"kubernetes_namespace", `{"name": "web"}`, "it is of another type"},
	} {
		predecessor, err := PredecessorOf(test.typeName, []byte(test.state))
		got := predecessor.String()
		if err != nil {
			got = fmt.Sprint(err)
		}
		if got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.typeName, test.state, got, test.want)
		}
	}
}
