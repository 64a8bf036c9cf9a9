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
		got := releaseOf([]byte(`{"name": "shop", "metadata": ` + test.metadata + `}`))
		if got.Upgraded != test.upgraded || got.Differs("1.0.0", values, true) != test.differs {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}
