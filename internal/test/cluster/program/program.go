// Package program finds the programs that tests and make targets run, and installs missing ones.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
)

// found spares each later caller the start of a large program for its version.
var found sync.Map

// Names lists the programs that Find knows.
func Names() []string { return slices.Sorted(maps.Keys(catalog)) }

// Find returns a program's absolute path: from PATH if it is new enough there,
// else from the user's cache directory, where it is installed on first use.
func Find(ctx context.Context, name string) (string, error) {
	if path, ok := found.Load(name); ok {
		return path.(string), nil
	}
	wanted, ok := catalog[name]
	if !ok {
		return "", fmt.Errorf("unknown program %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	path, err := wanted.find(ctx, name)
	if err != nil {
		return "", err
	}
	found.Store(name, path)
	return path, nil
}

func (e entry) find(ctx context.Context, name string) (string, error) {
	file, needsSameMajor := majorVersions[name]
	file = cmp.Or(file, name)
	if path, err := exec.LookPath(file); err == nil {
		version, err := Version(ctx, path, e.versionArgs...)
		if err == nil && e.accepts(version, needsSameMajor) {
			return path, nil
		}
	}
	dir, err := e.install(ctx)
	if err != nil {
		return "", fmt.Errorf("could not install %s; put version %s or later on PATH instead: %w", name, e.minimum, err)
	}
	return filepath.Join(dir, "bin", file), nil
}

func (e entry) accepts(version *semver.Version, needsSameMajor bool) bool {
	minimum := semver.MustParse(e.minimum)
	if needsSameMajor && version.Major() != minimum.Major() {
		return false
	}
	return !version.LessThan(minimum)
}

// install prefers what an earlier run installed, by whichever route.
func (e entry) install(ctx context.Context) (string, error) {
	dirs := make([]string, len(e.installers))
	for i, route := range e.installers {
		dir, err := installDir(route)
		if err != nil {
			return "", err
		}
		if isComplete(dir) {
			return dir, nil
		}
		dirs[i] = dir
	}
	var failures error
	for i, route := range e.installers {
		if !route.usable() || ctx.Err() != nil {
			continue
		}
		if failures != nil {
			fmt.Fprintf(os.Stderr, "That failed: %v\n", failures)
		}
		err := installOnce(ctx, route, dirs[i])
		if err == nil {
			return dirs[i], nil
		}
		failures = errors.Join(failures, err)
	}
	return "", errors.Join(failures, ctx.Err())
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Version runs a program with args, and returns the first version that it prints.
func Version(ctx context.Context, path string, args ...string) (*semver.Version, error) {
	command := exec.CommandContext(ctx, path, args...)
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1") // else Terraform asks for its latest release
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("asking %s for its version: %w", path, err)
	}
	version, err := semver.NewVersion(string(versionPattern.Find(output)))
	if err != nil {
		return nil, fmt.Errorf("%s printed no version: %w", path, err)
	}
	return version, nil
}
