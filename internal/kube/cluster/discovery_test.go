package cluster

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A server without aggregated discovery is asked for each group, and client-go takes a cancelled request for a
// group that is down.
func TestACancelledDiscoveryIsNotRemembered(t *testing.T) {
	answers := map[string]string{
		"/version": `{"gitVersion": "v1.26.0"}`,
		"/api":     `{"kind": "APIVersions", "versions": ["v1"]}`,
		"/apis":    `{"kind": "APIGroupList"}`,
		"/api/v1":  `{"groupVersion": "v1", "resources": [{"name": "configmaps", "kind": "ConfigMap"}]}`,
	}
	first, cancel := context.WithCancel(t.Context())
	defer cancel()
	var once sync.Once
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1" {
			once.Do(func() {
				cancel()
				<-r.Context().Done()
			})
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answers[r.URL.Path])
	}))
	defer server.Close()
	client, err := newClient(Home, Connection{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.Capabilities(first); err == nil {
		t.Error("the cancelled discovery has succeeded")
	}
	if versions, err := client.Versions(t.Context(), schema.GroupKind{Kind: "ConfigMap"}); len(versions) != 1 {
		t.Errorf("got %v and %v, want one version", versions, err)
	}
}
