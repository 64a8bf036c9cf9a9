package kustomize

import (
	"path"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// A remote base is local only if it says file://, which is checked, and its directory is inside it.
func FuzzRemoteBases(f *testing.F) {
	for _, seed := range []string{
		"https://host/a/b//c?ref=v1", "git@host/a/b.git/c", "github.com/a/b/../../..", "git::FILE:///a//b", "https://host/a/_git/b/c", "a@b:c/d", "ssh://h/a/b//../c",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		base, err := parseRemote(entry)
		if err != nil {
			return
		}
		if source.IsLocal(base.url) != strings.HasPrefix(strings.ToLower(base.url), "file://") || base.dir == ".." || strings.HasPrefix(base.dir, "../") || path.IsAbs(base.dir) {
			t.Errorf("it is %+v", base)
		}
	})
}
