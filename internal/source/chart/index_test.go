package chart

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestIndexLayouts(t *testing.T) {
	for name, text := range map[string]string{
		"indented lists":  "---\nentries:\n    # note\n    empty: []\n    \"shop\":\n      - urls:\n          - a\n        version: 1.10\n\ngenerated: now\n",
		"windows":         "\ufeffentries:\r\n  shop:\r\n  - version: 1.10\r\n    urls: [a]\r\n",
		"json":            `{"entries": {"bad": 1, "shop": [null, 3, {"version": [], "urls": ["b"]}, {"version": "1.10", "urls": ["a"]}]}}`,
		"flow":            "entries: {bad: 1, shop: [{version: 1.10, urls: [a]}]}",
		"inline list":     "entries:\n  shop: [{version: 1.10, urls: [a]}]\n",
		"anchors":         "entries:\n  first:\n  - urls: &u [a]\n  shop:\n  - version: 1.10\n    urls: *u\n",
		"block scalar":    "entries:\n  shop:\n  - description: |\n      other:\n      - x\n    version: 1.10\n    urls: [a]\n",
		"unindented text": "entries:\n  shop:\n  - description: \"one\ntwo: three\"\n    version: 1.10\n    urls: [a]\n",
		"wrong types":     "entries:\n  shop:\n  - null\n  - text\n  - {version: [], urls: [b]}\n  - {version: 2.0.0}\n  - {version: 1.10, urls: [a], created: 7}\n",
		"bad syntax":      "entries:\n  other:\n  - a: [\n  shop:\n  - description: a: b: \x01\n    version: 2.0.0\n  - version: 1.10\n    urls: [a]\n",
	} {
		parsed, err := parseIndex([]byte(text))
		if got := fmt.Sprint(parsed.versions("shop")); err != nil || got != "[{1.10  [a]}]" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	for _, text := range []string{"", "Not found", `{"message": "hello"}`, "\x1f\x8b"} {
		if _, err := parseIndex([]byte(text)); err == nil {
			t.Errorf("%q passes for an index", text)
		}
	}
}

func largeIndex() string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nentries:\n")
	keywords := strings.Repeat("    - a keyword\n", 60)
	for chart := range 150 {
		fmt.Fprintf(&text, "  chart%d:\n", chart)
		for version := range 200 {
			fmt.Fprintf(&text, "  - digest: %064d\n    keywords:\n%s    urls:\n    - a.tgz\n    version: 1.%d.0\n", version, keywords, version)
		}
	}
	return text.String() + "generated: now\n"
}

func TestLargeIndexIsNotParsedWhole(t *testing.T) {
	text := []byte(largeIndex())
	started := time.Now()
	// Unlike time, this does not depend on the machine. A whole parse makes millions.
	allocations := testing.AllocsPerRun(1, func() {
		if versions := must(parseIndex(text)).versions("chart149"); len(versions) != 200 {
			t.Errorf("got %d versions, want 200", len(versions))
		}
	})
	t.Logf("%d MB in %v", len(text)>>20, time.Since(started)/2)
	if allocations > 200_000 {
		t.Errorf("reading one chart made %.0f allocations", allocations)
	}
}

func TestLinksInAnIndex(t *testing.T) {
	server := serveRepository(t, "1.0.0")
	for _, link := range []string{"shop-1.0.0.tgz", "../charts/shop-1.0.0.tgz", "/charts/shop-1.0.0.tgz", server.URL + "/shop-1.0.0.tgz"} {
		answer(server, "index.yaml", content(indexOf(link, "")))
		before := server.Downloads()
		if wantChart(t, storeFor(t, server), server.URL, "", "1.0.0"); server.Downloads() != before+1 {
			t.Errorf("%s without a digest was downloaded %d times", link, server.Downloads()-before)
		}
	}

	pin := must(storeFor(t, server).Resolve(t.Context(), server.URL, "shop", ""))
	check(server.PublishArchive(chartArchive("1.0.0", "other")))
	wantError(t, errorOf(storeFor(t, server).Archive(t.Context(), server.URL, "shop", pin)), "republished", "Plan again")

	answer(server, "index.yaml", content(indexOf("file:///shop.tgz", "")))
	wantError(t, errorOf(fetch(t, storeFor(t, server), server.URL, "")), "not a valid http(s) or oci one", "index corrected")
}

func TestArchiveLabelledAsGzipEncoded(t *testing.T) {
	server := serveRepository(t, "1.0.0")
	answer(server, ".tgz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(chartArchive("1.0.0", ""))
	})
	wantChart(t, storeFor(t, server), server.URL, "", "1.0.0")
}

func TestQueryIsSentButNotShown(t *testing.T) {
	server := serveRepository(t, "1.0.0")
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Get("token") != marker {
			t.Errorf("%s lacks the query", r.URL)
		}
		next.ServeHTTP(w, r)
	})
	s := storeFor(t, server)
	wantChart(t, s, server.URL+"?token="+marker, "", "1.0.0")
	secretive := strings.Replace(server.URL, "://", "://me:"+marker+"@", 1) + "/absent?token=" + marker
	wantError(t, errorOf(fetch(t, s, secretive, "")), server.URL+"/absent/index.yaml: it does not exist", "`repo_url`")

	s = nextRun(s)
	s.limits.index = 10
	wantError(t, errorOf(fetch(t, s, server.URL+"?token="+marker, "")), "more than the limit", "smaller")
}
