package program

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// route installs nothing but a directory, or fails halfway.
type route struct {
	name     string
	failure  error
	installs atomic.Int32
}

func (r *route) String() string       { return r.name }
func (r *route) key() (string, error) { return r.name, nil }
func (r *route) usable() bool         { return true }

func (r *route) install(_ context.Context, dir string) error {
	r.installs.Add(1)
	if _, err := os.Stat(dir); err == nil {
		return errors.New("an earlier attempt's files are still there")
	}
	return errors.Join(os.MkdirAll(filepath.Join(dir, "bin"), 0o755), r.failure)
}

// isolate gives the test an empty cache and an empty PATH, whose one directory it returns.
func isolate(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, dir)
	}
	return dir
}

func TestPathServesOnlyANewEnoughVersion(t *testing.T) {
	for printed, fromPath := range map[string]bool{"Tool v1.9.0": false, "Tool v1.14.0": true, "Tool v2.0.1+build": true, "Tool dev": false} {
		onPath := filepath.Join(isolate(t), "tool")
		if err := os.WriteFile(onPath, []byte("#!/bin/sh\necho "+printed+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		path, err := entry{minimum: "1.14.0", installers: []installer{&route{name: "only"}}}.find(t.Context(), "tool")
		if err != nil || (path == onPath) != fromPath {
			t.Errorf("%s: got %s, %v; want from PATH = %t", printed, path, err, fromPath)
		}
	}
}

func TestConcurrentCallersInstallOnce(t *testing.T) {
	isolate(t)
	only := &route{name: "only"}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if _, err := (entry{installers: []installer{only}}).find(t.Context(), "tool"); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if got := only.installs.Load(); got != 1 {
		t.Errorf("installed %d times", got)
	}
}

func TestUnfinishedInstallIsRedone(t *testing.T) {
	isolate(t)
	only := &route{name: "only", failure: errors.New("cut off")}
	tool := entry{minimum: "1.14.0", installers: []installer{only}}
	if _, err := tool.find(t.Context(), "tool"); !errors.Is(err, only.failure) || !strings.Contains(err.Error(), "1.14.0 or later on PATH") {
		t.Fatalf("got %v, want the cause and the way out", err)
	}
	only.failure = nil
	if _, err := tool.find(t.Context(), "tool"); err != nil || only.installs.Load() != 2 {
		t.Errorf("got %v after %d installs, want success on the second", err, only.installs.Load())
	}
}

func TestFailedRouteGivesWayForGood(t *testing.T) {
	isolate(t)
	first, second := &route{name: "first", failure: errors.New("no such package")}, &route{name: "second"}
	for range 2 {
		path, err := entry{installers: []installer{first, second}}.find(t.Context(), "tool")
		if err != nil || !strings.HasSuffix(path, filepath.Join("second", "bin", "tool")) {
			t.Fatalf("got %s, %v; want the second route's program", path, err)
		}
	}
	if got := first.installs.Load(); got != 1 {
		t.Errorf("tried the failed route %d times", got)
	}
}

func TestKubernetesIsStampedWithTheRequiredVersion(t *testing.T) {
	root, err := RepositoryRoot()
	if err != nil {
		t.Fatal(err)
	}
	requirements, err := os.ReadFile(filepath.Join(root, controlPlaneDir, "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	stamped := versionPattern.FindString(kubernetesTool("kubectl").ldflags)
	if !strings.Contains(string(requirements), "k8s.io/kubernetes v"+stamped+" ") {
		t.Errorf("builds are stamped %s, which %s does not require", stamped, controlPlaneDir)
	}
}
