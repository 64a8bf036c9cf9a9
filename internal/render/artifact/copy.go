package artifact

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const (
	overwriteStrategy = "Overwrite"
	mergeStrategy     = "Merge"
	extractStrategy   = "Extract"
)

// copying is one step of a recipe. It follows source-watcher's code, where that differs from its manual.
type copying struct {
	step spec.CopyStep
	// from and to are the step's paths, with their captures filled in and without their aliases.
	from, to string
	input    Set
	made     stage
}

func (c copying) run() error {
	if err := c.validate(); err != nil {
		return err
	}
	if isGlob(c.from) {
		return c.copyMatches(c.input.FS())
	}
	return c.copyPath(c.input.FS())
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[]") }

func (c copying) validate() error {
	if !slices.Contains([]string{"", overwriteStrategy, mergeStrategy, extractStrategy}, c.step.Strategy) {
		return fmt.Errorf("the strategy %q is not Overwrite, Merge or Extract", c.step.Strategy)
	}
	for _, name := range []string{c.from, c.to} {
		if !fs.ValidPath(path.Clean(name)) {
			return fmt.Errorf("the path %s leads out of its artifact", name)
		}
	}
	for _, pattern := range c.step.Exclude {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("exclude has %q, which is not a valid glob", pattern)
		}
	}
	return nil
}

// nothingToCopy fails the step, unless it is optional.
func (c copying) nothingToCopy(reason string) error {
	if c.step.Optional {
		return nil
	}
	return errors.New(reason)
}

// copyPath copies one file or directory, as cp -r does.
func (c copying) copyPath(files fs.FS) error {
	from, to := path.Clean(c.from), path.Clean(c.to)
	info, err := fs.Stat(files, from)
	if errors.Is(err, fs.ErrNotExist) {
		return c.nothingToCopy("it matches no file")
	}
	if err != nil {
		return err
	}
	extracts := c.step.Strategy == extractStrategy
	inside := path.Join(to, path.Base(from))
	switch {
	case info.IsDir() && extracts:
		return errors.New("a directory cannot be extracted")
	case info.IsDir():
		return c.copyDirectory(files, from, inside, from)
	case c.excludes(from, "."):
		return nil
	case extracts && !isTarball(from):
		return errors.New("only a .tar.gz or .tgz file can be extracted")
	case extracts:
		return c.extract(from)
	case strings.HasSuffix(c.to, "/") || c.made.dirs[to]:
		return c.copyFile(from, inside)
	}
	return c.copyFile(from, to)
}

// copyMatches copies the files and the directories that a glob matches.
func (c copying) copyMatches(files fs.FS) error {
	matches, err := c.glob(files)
	if err != nil {
		return errors.New("it is not a valid glob")
	}
	if len(matches) == 0 {
		return c.nothingToCopy("it matches no file")
	}
	start := startOf(c.from)
	matches = slices.DeleteFunc(matches, func(name string) bool { return name == "." || c.excludes(name, start) })
	if len(matches) == 0 {
		return c.nothingToCopy("all that it matches is excluded")
	}
	for _, name := range matches {
		if err := c.copyMatch(files, name, start); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// glob lets ** span directories only for Extract. For the other strategies Flux reads it as *.
func (c copying) glob(files fs.FS) ([]string, error) {
	if c.step.Strategy == extractStrategy {
		return doublestar.Glob(files, c.from)
	}
	return fs.Glob(files, c.from)
}

// startOf returns the directory that a glob names before its first wildcard.
func startOf(glob string) string {
	for isGlob(glob) {
		glob = path.Dir(glob)
	}
	return glob
}

func (c copying) copyMatch(files fs.FS, name, start string) error {
	// A match keeps its whole path, except that dir/** stands for the contents of dir.
	kept := name
	if dir, isContents := strings.CutSuffix(c.from, "/**"); isContents {
		kept = strings.TrimPrefix(name, dir+"/")
	}
	_, isFile := c.input[name]
	extracts := c.step.Strategy == extractStrategy
	switch {
	case extracts && isFile && isTarball(name):
		return c.extract(name)
	case extracts:
		return nil
	case isFile:
		return c.copyFile(name, path.Join(c.to, kept))
	}
	return c.copyDirectory(files, name, path.Join(c.to, kept), start)
}

// copyDirectory overwrites under every strategy: Flux merges only the files that the step itself matches.
func (c copying) copyDirectory(files fs.FS, from, to, start string) error {
	return fs.WalkDir(files, from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name == from {
			return c.made.makeDir(to)
		}
		destination := path.Join(to, strings.TrimPrefix(name, from+"/"))
		switch isExcluded := c.excludes(name, start); {
		case isExcluded && entry.IsDir():
			return fs.SkipDir
		case isExcluded:
			return nil
		case entry.IsDir():
			return c.made.makeDir(destination)
		}
		return c.made.write(destination, c.input[name])
	})
}

func (c copying) copyFile(from, to string) error {
	under, exists := c.made.files[to]
	if !exists || c.step.Strategy != mergeStrategy {
		return c.made.write(to, c.input[from])
	}
	merged, err := mergeStreams(under, c.input[from])
	if err != nil {
		return err
	}
	return c.made.write(to, merged)
}

// excludes matches each pattern against the path and the path from start. One without a slash also matches the name.
func (c copying) excludes(name, start string) bool {
	return slices.ContainsFunc(c.step.Exclude, func(pattern string) bool {
		forms := []string{name, strings.TrimPrefix(name, start+"/")}
		if !strings.Contains(pattern, "/") {
			forms = append(forms, path.Base(name))
		}
		return slices.ContainsFunc(forms, func(form string) bool { return doublestar.MatchUnvalidated(pattern, form) })
	})
}

func isTarball(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

func (c copying) extract(tarball string) error {
	data, err := c.input[tarball].Read()
	if err != nil {
		return err
	}
	files, err := source.OpenArchive(data, source.ArchiveOptions{MaxBytes: limit.ChartUnpacked})
	if err != nil {
		return err
	}
	extracted, err := Of(files, ".")
	if err != nil {
		return err
	}
	for _, name := range extracted.Names() {
		if err := c.made.write(path.Join(c.to, name), extracted[name]); err != nil {
			return err
		}
	}
	return nil
}
