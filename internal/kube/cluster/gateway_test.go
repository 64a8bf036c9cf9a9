package cluster

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTheAPIServerSaysThatAnObjectIsGone(t *testing.T) {
	for name, c := range map[string]struct {
		auditID, body string
		isGone        bool
	}{
		"a missing object":          {"", `{"kind":"Status","apiVersion":"v1","reason":"NotFound","code":404}`, true},
		"a kind that is not served": {"1", "404 page not found", true},
		"a gateway's text":          {"", "404 page not found", false},
		"a gateway's JSON":          {"", `{"message":"no Route matched"}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Audit-Id", c.auditID)
				w.WriteHeader(http.StatusNotFound)
				_, _ = io.WriteString(w, c.body)
			}))
			defer server.Close()
			client, err := newClient(Home, Connection{Host: server.URL})
			if err != nil {
				t.Fatal(err)
			}
			_, err = client.Get(t.Context(), Secrets, "a", "b")
			if c.isGone != (err == nil) || err != nil && !strings.Contains(err.Error(), "a gateway") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestKubeconfigWithOIDC(t *testing.T) {
	// Its claims are {"exp":4102444800}.
	const token = "e30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln"
	sent := make(chan string, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"apiVersion":"v1","kind":"Secret"}`)
	}))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "config")
	text := fmt.Sprintf(`current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}]
clusters: [{name: a, cluster: {server: %[1]q, insecure-skip-tls-verify: true}}]
users: [{name: a, user: {auth-provider: {name: oidc, config: {idp-issuer-url: %[1]q, client-id: a, id-token: %q}}}}]
`, server.URL, token)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := newClient(Home, Connection{ConfigPaths: []string{path}})
	if err == nil {
		_, err = client.Get(t.Context(), Secrets, "a", "b")
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := <-sent; got != "Bearer "+token {
		t.Errorf("the server got %q", got)
	}
}
