package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// pluginsDir is where either route puts a provider, in the layout of a filesystem mirror.
const pluginsDir = "plugins"

// Provider installs hashicorp/helm or hashicorp/kubernetes on first use, and returns
// the directory of its binary, for a dev_overrides block.
func Provider(ctx context.Context, name string) (string, error) {
	version, ok := providers[name]
	if !ok {
		return "", fmt.Errorf("unknown provider %q", name)
	}
	routes := entry{installers: []installer{
		condaPackage{"terraform-provider-" + name, version}, registryProvider{name, version},
	}}
	dir, err := routes.install(ctx)
	if err != nil {
		return "", fmt.Errorf("could not install the provider hashicorp/%s: %w", name, err)
	}
	return filepath.Join(dir, pluginsDir, "registry.terraform.io", "hashicorp", name, version,
		runtime.GOOS+"_"+runtime.GOARCH), nil
}

// registryProvider is what terraform init fetches.
type registryProvider struct{ name, version string }

func (p registryProvider) String() string {
	return "hashicorp/" + p.name + " " + p.version + " from the Terraform Registry"
}

func (p registryProvider) key() (string, error) { return "registry-" + p.name + "-" + p.version, nil }

func (registryProvider) usable() bool { return true }

func (p registryProvider) install(ctx context.Context, dir string) error {
	terraform, err := Find(ctx, "terraform")
	if err != nil {
		return err
	}
	plugins := filepath.Join(dir, pluginsDir)
	if err := os.MkdirAll(plugins, 0o755); err != nil {
		return err
	}
	config := fmt.Appendf(nil, "terraform {\n  required_providers {\n    %s = { version = %q }\n  }\n}\n", p.name,
		p.version)
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), config, 0o644); err != nil {
		return err
	}
	command := exec.CommandContext(ctx, terraform, "init")
	command.Dir, command.Env = dir, append(os.Environ(), "TF_PLUGIN_CACHE_DIR="+plugins, "CHECKPOINT_DISABLE=1")
	_, err = output(command)
	return err
}
