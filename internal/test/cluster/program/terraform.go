package program

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
)

// terraformRelease is HashiCorp's own build, checked against their signature.
type terraformRelease struct{ version string }

func (r terraformRelease) String() string { return "Terraform " + r.version + " from HashiCorp" }

func (r terraformRelease) key() (string, error) { return "release-terraform-" + r.version, nil }

func (terraformRelease) usable() bool { return true }

func (r terraformRelease) install(ctx context.Context, dir string) error {
	release := releases.ExactVersion{
		Product:    product.Terraform,
		Version:    version.Must(version.NewVersion(r.version)),
		InstallDir: filepath.Join(dir, "bin"),
		Timeout:    10 * time.Minute,
	}
	if err := os.MkdirAll(release.InstallDir, 0o755); err != nil {
		return err
	}
	_, err := release.Install(ctx)
	return err
}
