package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

func TestRestartKeepsTheUsersWork(t *testing.T) {
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := func() {
		server, err := gitserver.Start(filepath.Join(dir, "git"))
		check(err)
		defer server.Stop()
		repo, err := server.NewRepo("deploy")
		check(err)
		check(commitStarterChart(repo))
		check(writeStarterConfiguration(dir))
	}

	start()
	edited := []string{filepath.Join(dir, "main.tf"), filepath.Join(dir, "git/deploy.git/shop/values.yaml")}
	for _, path := range edited {
		_, err := os.Stat(path)
		check(err)
		check(os.WriteFile(path, []byte("mine"), 0o644))
	}
	start()
	for _, path := range edited {
		content, err := os.ReadFile(path)
		check(err)
		if string(content) != "mine" {
			t.Errorf("%s was overwritten with %q", path, content)
		}
	}
}
