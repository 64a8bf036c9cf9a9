package cli

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// changedFiles returns the files that differ between the sides, sorted. A submodule counts as one file.
func changedFiles(ctx context.Context, clone *checkout, base, target *side) ([]string, error) {
	isKnownToGit := func(s *side) bool { return clone != nil && (s.commit != "" || s.dir == clone.top) }
	if !isKnownToGit(base) || !isKnownToGit(target) {
		return differingFiles(base.place, target.place), nil
	}
	commits := slices.DeleteFunc([]string{base.commit, target.commit}, func(commit string) bool { return commit == "" })
	if len(commits) == 0 {
		return nil, nil
	}
	args := slices.Concat([]string{"diff", "--name-only", "--no-renames", "--no-ext-diff", "-z"}, commits, []string{"--"})
	output, err := git(ctx, clone.top, args...)
	names := strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
	if len(commits) == 1 {
		names = append(names, clone.lines(ctx, "ls-files", "-z", "--others", "--exclude-standard")...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// differingFiles reads both places whole.
func differingFiles(a, b *place) []string {
	names := map[string]bool{}
	for _, p := range []*place{a, b} {
		// The search for roots has named what cannot be listed.
		_ = fs.WalkDir(p.files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names[name] = true
			}
			return nil
		})
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool {
		before, beforeErr := contentOrTarget(a.files, name)
		after, afterErr := contentOrTarget(b.files, name)
		return cmp.Or(beforeErr, afterErr) == nil && bytes.Equal(before, after)
	})
}

func contentOrTarget(files fs.FS, name string) ([]byte, error) {
	if target, err := fs.ReadLink(files, name); err == nil {
		return []byte(target), nil
	}
	return fs.ReadFile(files, name)
}
