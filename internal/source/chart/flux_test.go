package chart

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func TestFluxReader(t *testing.T) {
	server := serveRegistry(t, "1.0.0")
	typed := func(mediaType, text string) chartserver.Layer {
		return chartserver.Layer{MediaType: mediaType, Content: layerOf(text).Content}
	}
	plain := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(layerOf("a").Content)))))
	two := must(server.PublishArtifact("shop", "two", layerOf("first"), layerOf("second")))
	custom := must(server.PublishArtifact("shop", "custom", layerOf("one"), typed("x/own", "two"), typed("x/own", "three")))
	must(server.PublishArtifact("shop", "text", chartserver.Layer{MediaType: "text/plain", Content: plain}, layerOf("a")))
	must(server.PublishArtifact("shop", "empty"))
	index := fmt.Appendf(nil, `{"manifests": [{"digest": %q, "platform": {"os": "unknown"}}, {"digest": %q}]}`, custom, two)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/index") && !strings.HasSuffix(r.URL.Path, digestOf(index)) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		w.Header().Set("Docker-Content-Digest", digestOf(index))
		_, _ = w.Write(index)
	})

	// The cases share a store, so that one selector's answer would show in another's.
	s, ociURL := storeFor(t, server), server.URL+"/shop"
	for name, c := range map[string]struct {
		revision, mediaType string
		isTag               bool
		file, want          string
		fault, hint         string
	}{
		"the first of two":    {revision: "two", isTag: true, want: "first"},
		"no selector":         {revision: "custom", want: "one"},
		"the first of a type": {revision: "custom", mediaType: "x/own", want: "two"},
		"by digest":           {revision: custom, mediaType: "x/own", want: "two"},
		"an image index":      {revision: "index", want: "first"},
		"a chart":             {revision: "1.0", file: "shop/Chart.yaml", want: "name: shop\nversion: 1.0.0"},
		"an absent type":      {revision: "custom", mediaType: "x/no", fault: "no layer of the type x/no", hint: "layerSelector"},
		"no gzip":             {revision: "text", fault: "not a usable tar+gzip archive", hint: "layerSelector"},
		"no layers":           {revision: "empty", fault: "it has no layers", hint: "ref"},
		"a tag is no range":   {revision: "1.0", isTag: true, fault: `has no tag "1.0"`, hint: "ref.semver"},
	} {
		t.Run(name, func(t *testing.T) {
			reader := FluxReader{Store: s, MediaType: c.mediaType, IsTag: c.isTag}
			var layer fs.FS
			pin, err := reader.ResolveArtifact(t.Context(), ociURL, c.revision)
			if err == nil {
				layer, err = reader.OpenArtifact(t.Context(), ociURL, pin)
			}
			if c.fault != "" {
				wantError(t, err, c.fault, c.hint)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if got, err := fs.ReadFile(layer, cmp.Or(c.file, "app/a.yaml")); string(got) != c.want {
				t.Errorf("the layer holds %q, %v; want %q", got, err, c.want)
			}
		})
	}
}
