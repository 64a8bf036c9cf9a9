package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBatchesOf(t *testing.T) {
	for packages, want := range map[string]string{
		"z a b":                              "[[z a b]]",
		"z kube/cluster a test/cluster b":    "[[z a test/cluster b] [kube/cluster]]",
		"a/flux a/argo b/flux b/argo c/flux": "[[b/argo c/flux] [a/argo b/flux] [a/flux]]",
	} {
		if got := fmt.Sprint(batchesOf(strings.Fields(packages))); got != want {
			t.Errorf("the batches of %s are %s, want %s", packages, got, want)
		}
	}
}

func TestAFailureInAnyBatchFailsTheRun(t *testing.T) {
	if testing.Short() {
		t.Skip("links test binaries")
	}
	t.Chdir(t.TempDir())
	const source = `package twin
import ("os"; "testing")
func TestTwin(t *testing.T) {
	if err := os.WriteFile("ran", nil, 0o600); err != nil || os.Getenv("FAILING") == %q { t.Fail() }
}`
	for name, content := range map[string]string{
		"go.mod":              "module example.com/twins\n",
		"a/twin/twin_test.go": fmt.Sprintf(source, "a"),
		"b/twin/twin_test.go": fmt.Sprintf(source, "b"),
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for failing, wantsError := range map[string]bool{"neither": false, "a": true, "b": true} {
		t.Setenv("FAILING", failing)
		var report strings.Builder
		err := runTests(t.Context(), &report, []string{"./..."}, []string{"-vet=off", "-count=1"})
		if (err != nil) != wantsError {
			t.Errorf("with %s failing, the result is %v:\n%s", failing, err, &report)
		}
		for _, mark := range []string{"a/twin/ran", "b/twin/ran"} {
			if err := os.Remove(mark); err != nil {
				t.Errorf("with %s failing, a test has not run: %v", failing, err)
			}
		}
	}
}
