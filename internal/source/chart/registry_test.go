package chart

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func TestWarmRunSpendsNoPull(t *testing.T) {
	server := serveRegistry(t, "1.0.0")
	s := storeFor(t, server)
	wantChart(t, s, server.URL, "1.0.0", "1.0.0")
	var pulls atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/manifests/") {
			pulls.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	wantChart(t, nextRun(s), server.URL, "1.x", "1.0.0")
	if pulls.Load() != 0 {
		t.Errorf("%d pulls", pulls.Load())
	}

	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		next.ServeHTTP(w, r)
	})
	wantChart(t, storeFor(t, server), server.URL, "1.0.0", "1.0.0")
}

func TestChartBehindAnImageIndex(t *testing.T) {
	server := serveRegistry(t, "1.0.0")
	chart := must(storeFor(t, server).ResolveArtifact(t.Context(), server.URL+"/shop", "1.0.0")).Digest
	attestation := must(server.PublishArtifact("shop", "attestation", chartserver.Layer{MediaType: "application/vnd.in-toto+json"}))
	index := fmt.Appendf(nil, `{"manifests": [{"digest": %q}, {"digest": %q}]}`, attestation, chart)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/2.0.0") && !strings.HasSuffix(r.URL.Path, digestOf(index)) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		w.Header().Set("Docker-Content-Digest", digestOf(index))
		_, _ = w.Write(index)
	})
	wantChart(t, storeFor(t, server), server.URL, "2.0.0", "1.0.0")
}

func TestLayerOfPlainTar(t *testing.T) {
	server := serveRegistry(t)
	plain := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(layerOf("a").Content)))))
	must(server.PublishArtifact("app", "latest", chartserver.Layer{MediaType: "application/vnd.oci.image.layer.v1.tar", Content: plain}))
	s := storeFor(t, server)
	wantArtifact(t, s, server.URL+"/app", must(s.ResolveArtifact(t.Context(), server.URL+"/app", "")), "app/a.yaml", "a")
}

func TestStaleDigestInAnIndex(t *testing.T) {
	server := serveRepository(t)
	stale := digestOf([]byte("stale"))
	serveArchive := func(note string) {
		answer(server, "/", func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, ".tgz") {
				content(chartArchive("1.0.0", note))(w, r)
			} else {
				content(indexOf("shop.tgz", stale))(w, r)
			}
		})
	}
	serveArchive("")
	pin := must(storeFor(t, server).Resolve(t.Context(), server.URL, "shop", ""))
	if pin != (Pin{"1.0.0", digestOf(chartArchive("1.0.0", "")), stale}) {
		t.Errorf("pinned as %v", pin)
	}
	must(storeFor(t, server).Archive(t.Context(), server.URL, "shop", pin))
	serveArchive("other")
	wantError(t, errorOf(storeFor(t, server).Archive(t.Context(), server.URL, "shop", pin)), "republished", "Plan again")
}
