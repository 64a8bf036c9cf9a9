// Package plugin runs config management plugins by Argo CD's contract. It is the only place where a render starts a
// program of the user's, and a source can choose only among the Programs that the user has named.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Program is a plugin that the user has named.
type Program struct {
	Name string
	// Init may be empty. It runs before Command, which prints the manifests.
	Init, Command []string
	Env           map[string]string
	// Discover is a glob, from a source's directory, by which the plugin takes sources that name no plugin.
	Discover string
}

// Validate reports what keeps a program from ever running.
func (p Program) Validate() error {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return hint.With(fmt.Errorf("the plugin %s has no command", p.Name), "Name the program that prints the manifests.")
	}
	if !doublestar.ValidatePattern(p.Discover) {
		return hint.With(fmt.Errorf("the plugin %s: %s is not a valid glob", p.Name, p.Discover), "Close every [ and {.")
	}
	return nil
}

// Discovers reports whether the program takes the source in dir without being named.
func (p Program) Discovers(files repository.Files, dir string) (bool, error) {
	if p.Discover == "" {
		return false, nil
	}
	matches, err := files.Glob(dir, p.Discover)
	return len(matches) > 0, err
}

// Job is one source to render.
type Job struct {
	Files repository.Files
	Dir   string
	// Variables are Argo CD's, as NAME=value.
	Variables []string
}

// Render runs the program twice, each time in a copy of the repository. It returns the objects of the first run, and
// names what the second has otherwise.
func (p Program) Render(ctx context.Context, job Job) (manifests []object.Manifest, unsteady []string, err error) {
	ctx, cancel := limit.Timed(ctx)
	defer cancel()
	entries, err := snapshot(job.Files, ".")
	if err != nil {
		return nil, nil, err
	}
	var runs [2][]object.Manifest
	for i := range runs {
		output, err := p.runInCopy(ctx, entries, job)
		if err == nil {
			runs[i], err = object.Decode(job.Dir+" (plugin "+p.Name+")", output)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: the plugin %s: %w", job.Dir, p.Name, err)
		}
	}
	return runs[0], differences(runs[0], runs[1]), nil
}

func (p Program) runInCopy(ctx context.Context, entries []entry, job Job) ([]byte, error) {
	top, err := os.MkdirTemp("", "gitops-plugin-")
	if err != nil {
		return nil, cannotCopy(err)
	}
	defer removeTree(top)
	home, temporary, checkout := filepath.Join(top, "home"), filepath.Join(top, "tmp"), filepath.Join(top, "source")
	err = errors.Join(os.Mkdir(home, 0o700), os.Mkdir(temporary, 0o700), os.Mkdir(checkout, 0o700))
	if err == nil {
		err = write(checkout, entries)
	}
	if err != nil {
		return nil, cannotCopy(err)
	}
	place := process{
		dir:     filepath.Join(checkout, filepath.FromSlash(job.Dir)),
		env:     slices.Concat(cleanEnvironment(home, temporary), job.Variables),
		top:     top,
		secrets: slices.Collect(maps.Values(p.Env)),
	}
	for name, value := range p.Env {
		place.env = append(place.env, name+"="+value)
	}
	if len(p.Init) > 0 {
		if _, err := place.run(ctx, p.Init); err != nil {
			return nil, fmt.Errorf("init: %w", err)
		}
	}
	return place.run(ctx, p.Command)
}

func cannotCopy(err error) error {
	return gap.Unavailable(hint.With(fmt.Errorf("cannot copy the source: %v", err), //nolint:errorlint // no fs.ErrNotExist
		"Set TMPDIR to a writable directory with free space."))
}

// locate finds a program from this process's directory, so that no file of the source can pass for it.
func locate(name string) (string, error) {
	file, err := exec.LookPath(name)
	if err != nil {
		return "", gap.Unavailable(hint.With(fmt.Errorf("cannot run %s", name),
			"Install it on PATH, or give the path of an executable file."))
	}
	return filepath.Abs(file)
}
