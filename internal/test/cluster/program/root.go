package program

import (
	"fmt"
	"os"
	"path/filepath"
)

// Read at start-up, because tests change directory.
var startDir, _ = os.Getwd()

// RepositoryRoot finds the provider's source tree, at or above where this process started.
func RepositoryRoot() (string, error) {
	for dir := startDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, toolsDir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%q is outside the provider's source tree; run this from within it", startDir)
		}
	}
}
