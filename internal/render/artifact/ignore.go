package artifact

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Rules say which files Flux leaves out of an artifact.
type Rules struct{ matcher gitignore.Matcher }

// DefaultRules are those of a generated artifact, in which a .sourceignore counts for nothing.
func DefaultRules() Rules { return Rules{sourceignore.NewDefaultMatcher(nil, nil)} }

// RulesOf reads the set's .sourceignore files. ignore is a source's spec.ignore, which comes after them.
func RulesOf(set Set, ignore string) (Rules, error) {
	var dirs [][]string
	for name := range set {
		if path.Base(name) == sourceignore.IgnoreFile {
			segments := strings.Split(name, "/")
			dirs = append(dirs, segments[:len(segments)-1])
		}
	}
	// A directory's rules come before those of its subdirectories, and so yield to them.
	slices.SortFunc(dirs, slices.Compare)

	var patterns []gitignore.Pattern
	for _, dir := range dirs {
		name := path.Join(path.Join(dir...), sourceignore.IgnoreFile)
		data, err := set[name].Read()
		if err != nil {
			return Rules{}, fmt.Errorf("%s: %w", name, err)
		}
		patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(data), dir)...)
	}
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...)
	switch {
	case len(patterns) > limit.IgnoreRules:
		return Rules{}, limit.Exceeded("the source has more than %d ignore rules", limit.IgnoreRules)
	case len(patterns) == 0:
		// One pattern of the user's turns all of these off.
		patterns = sourceignore.DefaultPatterns(nil)
	}
	return Rules{sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...))}, nil
}

// Ignores reports whether a file is left out.
func (r Rules) Ignores(name string) bool { return r.matcher.Match(strings.Split(name, "/"), false) }

// Remove takes the ignored files out of a set, and returns their paths.
func (r Rules) Remove(set Set) (ignored []string) {
	for _, name := range set.Names() {
		if r.Ignores(name) {
			ignored = append(ignored, name)
			delete(set, name)
		}
	}
	return ignored
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// Submodules returns the directories of a repository's submodules.
func Submodules(files fs.FS) (dirs []string) {
	// Without the file there are none.
	data, _ := limit.ReadFile(files, ".gitmodules")
	for _, match := range submodulePath.FindAllSubmatch(data, -1) {
		dirs = append(dirs, Clean(string(match[1])))
	}
	return dirs
}
