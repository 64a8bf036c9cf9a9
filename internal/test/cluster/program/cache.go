package program

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// installer is one route by which programs get into a directory's bin.
type installer interface {
	fmt.Stringer
	// key names the directory. It changes with what would be installed.
	key() (string, error)
	usable() bool
	install(ctx context.Context, dir string) error
}

// CacheDir holds the installed programs.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "terraform-provider-gitops-dev"), nil
}

func installDir(route installer) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	key, err := route.key()
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "programs", key), nil
}

// A marker, written last, tells a finished install from a killed one. A rename
// would not do: conda packages hold the path that they were installed at.
func markerPath(dir string) string { return filepath.Join(dir, ".complete") }

func isComplete(dir string) bool {
	_, err := os.Stat(markerPath(dir))
	return err == nil
}

// installOnce installs into dir, unless another process or goroutine gets there first.
func installOnce(ctx context.Context, route installer, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for another install of %s: %w", route, err)
	}
	defer func() { _ = lock.Unlock() }()
	if isComplete(dir) {
		return nil
	}

	fmt.Fprintf(os.Stderr, "Installing %s into %s\n", route, dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := route.install(ctx, dir); err != nil {
		return fmt.Errorf("installing %s: %w", route, err)
	}
	return os.WriteFile(markerPath(dir), nil, 0o644)
}
