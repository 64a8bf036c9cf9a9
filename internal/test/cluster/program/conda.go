package program

import (
	"context"
	"os/exec"
)

// condaPackage is a ready-made build from conda-forge.
type condaPackage struct{ name, version string }

func (p condaPackage) String() string { return p.name + " " + p.version + " from conda-forge" }

func (p condaPackage) key() (string, error) { return "conda-" + p.name + "-" + p.version, nil }

func (condaPackage) usable() bool {
	_, err := exec.LookPath("micromamba")
	return err == nil
}

func (p condaPackage) install(ctx context.Context, dir string) error {
	_, err := output(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir,
		"--override-channels", "--channel", "conda-forge", p.name+"=="+p.version))
	return err
}
