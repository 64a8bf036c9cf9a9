package chart

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func layerOf(text string) chartserver.Layer {
	return chartserver.Layer{MediaType: chartserver.ArchiveLayerType, Content: must(chartserver.Pack(".", files{"app/a.yaml": text}))}
}

func wantArtifact(t *testing.T, s *Store, ociURL string, pin Pin, name, want string) {
	t.Helper()
	fsys, err := s.OpenArtifact(t.Context(), ociURL, pin)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(fsys, name); err != nil || string(got) != want {
		t.Errorf("%s of %v holds %q, %v; want %q", name, pin, got, err, want)
	}
	if err := fstest.TestFS(fsys, name); err != nil {
		t.Error(err)
	}
}

func TestArtifacts(t *testing.T) {
	server := serveRegistry(t, "1.0.0+b")
	s, ociURL := storeFor(t, server), server.URL+"/app"
	digests := map[string]string{}
	for _, tag := range []string{"1.0.0", "1.1.0", "latest", "my_branch"} {
		digests[tag] = must(server.PublishArtifact("app", tag, layerOf(tag), chartserver.Layer{MediaType: "text/plain"}))
	}
	for revision, tag := range map[string]string{"": "latest", "1.0.0": "1.0.0", "1.x": "1.1.0", "^1": "1.1.0", "my_branch": "my_branch", digests["1.0.0"]: "1.0.0"} {
		pin := must(s.ResolveArtifact(t.Context(), ociURL, revision))
		if pin.Digest != digests[tag] {
			t.Errorf("%q is %v, want the digest of %s", revision, pin, tag)
		}
		wantArtifact(t, s, ociURL, pin, "app/a.yaml", tag)
	}
	wantArtifact(t, s, server.URL+"/shop", must(s.ResolveArtifact(t.Context(), server.URL+"/shop", "1.0.0+b")), "Chart.yaml", "name: shop\nversion: 1.0.0+b")

	must(server.PublishArtifact("app", "latest", layerOf("moved")))
	pin := must(s.ResolveArtifact(t.Context(), ociURL, "latest"))
	wantArtifact(t, storeFor(t, server), ociURL, pin, "app/a.yaml", "latest")
	server.Stop()
	wantArtifact(t, nextRun(s), ociURL, pin, "app/a.yaml", "latest")
}

func TestBadArtifacts(t *testing.T) {
	server := serveRegistry(t, "1.0.0")
	s, ociURL := storeFor(t, server), server.URL+"/app"
	must(server.PublishArtifact("app", "1.0.0", layerOf("a")))
	must(server.PublishArtifact("app", "image", layerOf("a"), layerOf("b")))
	wantError(t, errorOf(s.ResolveArtifact(t.Context(), ociURL, "image")), "2 tar or tar+gzip layers", "one tar+gzip layer")
	wantError(t, errorOf(s.ResolveArtifact(t.Context(), ociURL, "2.0.0")), "nearest versions: 1.0.0", "`target_revision`")
	wantError(t, errorOf(s.ResolveArtifact(t.Context(), "https://"+proxiedHost+"/app", "")), "not an artifact", "oci://")
	wantError(t, errorOf(s.Resolve(t.Context(), server.URL, "app", "1.0.0")), "not a Helm chart", "`chart`")
	wantError(t, errorOf(s.Resolve(t.Context(), server.URL, "../app", "1.0.0")), "cannot be a chart", "`chart`")
	wantError(t, errorOf(s.OpenArtifact(t.Context(), ociURL, must(s.ResolveArtifact(t.Context(), ociURL, digestOf(nil))))), "it has no digest", "`target_revision`")

	pin := must(storeFor(t, server).ResolveArtifact(t.Context(), server.URL+"/shop", "1.0.0"))
	check(server.PublishArchive(chartArchive("1.0.0", "other")))
	wantError(t, errorOf(s.OpenArtifact(t.Context(), server.URL+"/shop", pin)), "republished", "Plan again")
	answer(server, "/manifests/", content("{}"))
	wantError(t, errorOf(s.OpenArtifact(t.Context(), server.URL+"/shop", pin)), "digest does not match", "Try again")
	if cached := cachedArchives(s); len(cached) != 0 {
		t.Errorf("the cache holds %q", cached)
	}
}
