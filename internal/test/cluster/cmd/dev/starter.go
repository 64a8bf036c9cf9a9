package main

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

var (
	//go:embed starter/main.tf
	starterConfiguration []byte
	//go:embed all:starter/repository
	starterRepository embed.FS
	// nestedApplication has a verb of fmt for the repository's URL.
	//go:embed starter/nested/application.yaml
	nestedApplication string
	//go:embed starter/nested/deployment.yaml
	nestedDeployment string
)

// writeStarterConfiguration leaves a directory alone that has a configuration already.
func writeStarterConfiguration(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".tf" {
			return nil
		}
	}
	return os.WriteFile(filepath.Join(dir, "main.tf"), starterConfiguration, 0o644)
}

// commitStarterChart leaves a repository alone that has a commit or a file of the chart already.
func commitStarterChart(repo *gitserver.Repo) error {
	commits, err := repo.Git("rev-list", "--all", "--max-count=1")
	if err != nil || commits != "" {
		return err
	}
	chart, err := fs.Sub(starterRepository, "starter/repository")
	if err != nil {
		return err
	}
	err = os.CopyFS(repo.Dir(), chart)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = repo.Commit(nil)
	return err
}
