package controllers

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnlyLoopbackIsAccepted(t *testing.T) {
	loopback := net.Interface{Name: "lo", Flags: net.FlagUp | net.FlagLoopback}
	if err := checkOnlyLoopback([]net.Interface{loopback, {Name: "sit0"}}); err != nil {
		t.Errorf("refused a new namespace: %v", err)
	}
	for _, other := range []net.Interface{{Name: "eth0", Flags: net.FlagUp}, {Name: "wlan0"}, {Name: "sit0", Flags: net.FlagUp}} {
		wantError(t, checkOnlyLoopback([]net.Interface{loopback, other}), other.Name, "make test-controllers")
	}
}

func TestMissingProgramIsNamed(t *testing.T) {
	_, err := checkPrograms("", fluxPrograms)
	wantError(t, err, Variable)
	_, err = checkPrograms(writeFiles(t, map[string]string{"source-controller": ""}), fluxPrograms)
	wantError(t, err, Variable, "helm-controller")
}

func TestCRDsAreChosenByGroup(t *testing.T) {
	crd := func(group string) string {
		return "---\nkind: CustomResourceDefinition\nmetadata: {name: things." + group + "}\nspec: {group: " + group + "}\n"
	}
	dir := writeFiles(t, map[string]string{"all.yaml": "# A comment\n" + crd("a.test") + crd("b.test"), "README": "{"})
	crds, err := readCRDs(dir, []string{"b.test"})
	if err != nil || len(crds) != 1 || crds[0].GetName() != "things.b.test" {
		t.Errorf("got %v, %v, want things.b.test alone", crds, err)
	}
	_, err = readCRDs(dir, []string{"a.test", "c.test"})
	wantError(t, err, "c.test")
}

func TestExitQuotesTheLog(t *testing.T) {
	programs := writeFiles(t, map[string]string{"broken": "#!/bin/sh\necho unknown flag $1\nexit 1\n"})
	i, err := newInstallation(&testcluster.Cluster{Config: &rest.Config{}}, programs, t.TempDir(), "broken")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(i.Stop)
	never := func(context.Context) error { return errors.New("not yet") }
	err = i.add(t.Context(), &component{name: "broken", program: "broken", args: []string{"--new"}, ready: []check{never}})
	wantError(t, err, "broken: it exited", "unknown flag --new")
}
