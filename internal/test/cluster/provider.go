package testcluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

// Program returns the path of a program in package program's catalog, such as terraform or kubectl.
// It installs one that is missing or too old on PATH.
func Program(ctx context.Context, name string) (path string, err error) {
	return program.Find(ctx, name)
}

// OpenTofu reads a source without a host name as one in its own registry.
const cliConfig = `provider_installation {
  dev_overrides {
    "registry.terraform.io/terraformprovidergitops/gitops" = %[1]q
    "registry.opentofu.org/terraformprovidergitops/gitops" = %[1]q
  }
  direct {}
}
`

// BuildProvider builds the provider into dir. With TF_CLI_CONFIG_FILE set to
// the returned path, Terraform and OpenTofu use that build, and need no init.
func BuildProvider(ctx context.Context, dir string, buildFlags ...string) (cliConfigPath string, err error) {
	root, err := program.RepositoryRoot()
	if err != nil {
		return "", err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "terraform-provider-gitops")
	if err := program.GoBuild(ctx, root, path, slices.Concat(buildFlags, []string{"."})...); err != nil {
		return "", fmt.Errorf("building the provider: %w", err)
	}
	cliConfigPath = filepath.Join(dir, "dev.tfrc")
	if err := os.WriteFile(cliConfigPath, fmt.Appendf(nil, cliConfig, dir), 0o644); err != nil {
		return "", err
	}
	return cliConfigPath, nil
}
