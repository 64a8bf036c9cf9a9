package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// registries are the hosts that Terraform and OpenTofu each assume for a provider source that names none.
var registries = []string{"registry.terraform.io", "registry.opentofu.org"}

// pluginDir is the mirror that both programs search when their configuration names none.
func pluginDir() (string, error) {
	if runtime.GOOS == "windows" {
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "terraform.d", "plugins"), err
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".terraform.d", "plugins"), err
}

// install puts the binary into a mirror, unpacked, and says so in report.
func (r release) install(report io.Writer, binary, plugins string) error {
	replaced := false
	for _, registry := range registries {
		path := filepath.Join(plugins, registry, namespace, providerType, r.version, r.platform(), r.binaryName())
		_, err := os.Stat(path)
		replaced = replaced || err == nil
		if err := replaceFile(path, 0o755, contentOf(binary)); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(report, "Installed", path)
	}
	if replaced {
		_, _ = fmt.Fprintf(report,
			"This replaces an earlier build of %s. "+
				"Where that is in use, take the provider out of .terraform.lock.hcl, and run init again.\n", r.version)
	}
	return nil
}
