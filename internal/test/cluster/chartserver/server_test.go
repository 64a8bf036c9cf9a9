package chartserver

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestPublishReplacesAVersionBehindTheLogin(t *testing.T) {
	server, err := StartRepository(Options{PlainHTTP: true})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	if server.Publish(map[string]string{"values.yaml": ""}) == nil {
		t.Error("a chart without Chart.yaml was published")
	}
	for _, values := range []string{"a: 1", "a: 2"} {
		if err := server.Publish(map[string]string{"Chart.yaml": "name: shop\nversion: 1.0.0", "values.yaml": values}); err != nil {
			t.Fatal(err)
		}
	}
	for password, want := range map[string]int{"wrong": 0, server.Password: 1} {
		response, err := http.Get(strings.Replace(server.URL, "://", "://"+server.Username+":"+password+"@", 1) + "/index.yaml")
		if err != nil {
			t.Fatal(err)
		}
		index, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if strings.Count(string(index), "version: 1.0.0") != want {
			t.Errorf("want the version %d times in %q", want, index)
		}
	}
	if server.IndexRequests() != 1 {
		t.Errorf("%d index requests, want the one that was let in", server.IndexRequests())
	}
}
