package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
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

// enterTwins makes a module whose two packages have one name. Each test leaves a file, and fails if FAILING names it.
func enterTwins(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("links test binaries")
	}
	t.Chdir(t.TempDir())
	const source = `package twin
import ("os"; "testing")
func TestTwin(t *testing.T) {
	if err := os.WriteFile("ran", nil, 0o600); err != nil || os.Getenv("FAILING") == %q { t.Fail() }
}`
	write(t, "go.mod", "module example.com/twins\n")
	write(t, "a/twin/twin_test.go", fmt.Sprintf(source, "a"))
	write(t, "b/twin/twin_test.go", fmt.Sprintf(source, "b"))
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func expectRun(t *testing.T, wantsError bool) {
	t.Helper()
	var report strings.Builder
	err := runTests(t.Context(), &report, []string{"./..."}, []string{"-vet=off", "-count=1"})
	if (err != nil) != wantsError {
		t.Errorf("the result is %v:\n%s", err, &report)
	}
	if err := errors.Join(os.Remove("a/twin/ran"), os.Remove("b/twin/ran")); err != nil {
		t.Errorf("a test has not run: %v", err)
	}
}

func TestAFailureInAnyBatchFailsTheRun(t *testing.T) {
	enterTwins(t)
	expectRun(t, false)
	for _, failing := range []string{"a", "b"} {
		t.Setenv("FAILING", failing)
		expectRun(t, true)
	}
}

func TestAPackageWithoutTestsMustCompile(t *testing.T) {
	enterTwins(t)
	write(t, "broken/broken.go", "package broken\nvar _ int = true\n")
	expectRun(t, true)
}

func TestASecondRunLeavesTheKeptBinariesAlone(t *testing.T) {
	enterTwins(t)
	write(t, binariesDir+"/lock", "")
	first := flock.New(binariesDir + "/lock")
	if err := first.Lock(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = first.Close() }()
	expectRun(t, false)
	if kept, _ := filepath.Glob(binariesDir + "/*/*"); len(kept) > 0 {
		t.Errorf("the second run has written %s", kept)
	}
}
