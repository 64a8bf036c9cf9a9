package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestFluxInsecureIsNotFollowed(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a source has turned TLS off")
	}))
	t.Cleanup(plain.Close)
	for name, c := range map[string]struct{ url, wayOut string }{
		"plain HTTP":               {plain.URL, "serve the registry over HTTPS"},
		"an untrusted certificate": {untrustedHost(t), "have this machine trust"},
	} {
		t.Run(name, func(t *testing.T) {
			_, host, _ := strings.Cut(c.url, "://")
			clone := newClone(t, fluxRepository(files{
				"clusters/prod/apps.yaml": fluxObject("OCIRepository", "own", "insecure: true, url: 'oci://"+host+"/app'") +
					fluxObject("Kustomization", "apps", "sourceRef: {kind: OCIRepository, name: own}"),
			}))
			clone.printsWhatWorks = true
			clone.run(failed, "render .").says("A source's own `insecure` is not followed", c.wayOut, "--exclude").
				neverSays("--token")
			clone.run(succeeded, "render . --exclude apps")
		})
	}
}
