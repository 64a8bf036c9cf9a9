package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const missingSchemeHint = "If this is a remote repository, set `repo_url` to https://%s."

var hostLikePrefix = regexp.MustCompile(`^([A-Za-z0-9-]+\.)+[A-Za-z]{2,}(/|$)`)

func looksLikeHost(path string) bool { return hostLikePrefix.MatchString(path) }

// OpenDirectory returns a plain directory as it is on disk. Nothing outside it is
// reachable, not even through a symbolic link, nor is what git and Terraform keep in it.
func OpenDirectory(path string) (fs.FS, error) {
	// The garbage collector closes the root once the file system is out of use.
	root, err := os.OpenRoot(path)
	if err == nil {
		return workingTree{root.FS()}, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, hint.With(fmt.Errorf("cannot read the directory: %w", err),
			"Set `repo_url` to a directory that Terraform may read.")
	}
	err = fmt.Errorf("directory %s does not exist", path)
	if looksLikeHost(path) {
		return nil, hint.With(err, missingSchemeHint, path)
	}
	return nil, hint.With(err,
		"Check `repo_url`. A relative path starts where Terraform runs; "+
			"use \"${path.module}/...\" for one beside the module.")
}
