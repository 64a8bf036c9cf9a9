package source

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
)

// trustOwner lets a session read another user's checkout, if the user's safe.directory names that. Git does not by
// itself: it serves a file:// URL only if the setting names the .git in it, and drops settings from the environment.
func (s *session) trustOwner(ctx context.Context, remote address) bool {
	dir, err := url.PathUnescape(remote.path)
	if err != nil {
		return false
	}
	if drivePrefix.MatchString(strings.TrimPrefix(dir, "/")) {
		dir = strings.TrimPrefix(dir, "/")
	}
	// Git itself decides: this fails unless the checkout is safe.
	output, err := command{args: []string{"-C", dir, "rev-parse", "--absolute-git-dir"}}.run(ctx)
	if err != nil {
		return false
	}
	s.uploadPack = "git"
	for _, gitDir := range []string{strings.TrimSpace(string(output)), filepath.ToSlash(filepath.Join(dir, ".git"))} {
		s.uploadPack += " -c " + shellQuote("safe.directory="+gitDir)
	}
	s.uploadPack += " upload-pack"
	return true
}
