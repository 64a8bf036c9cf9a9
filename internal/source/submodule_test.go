package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// addSubmodule commits a link to another repository's commit. Without settings, .gitmodules does not list it.
func addSubmodule(repo *gitserver.Repo, at, commit, settings string) string {
	check(os.MkdirAll(filepath.Join(repo.Dir(), at), 0o755))
	must(repo.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+at))
	if settings == "" {
		return must(repo.Commit(nil))
	}
	earlier, _ := os.ReadFile(filepath.Join(repo.Dir(), gitmodules))
	return must(repo.Commit(files{gitmodules: fmt.Sprintf("%s[submodule \"name.of %s\"]\npath = %[2]s\n%s\n", earlier, at, settings)}))
}

func TestSubmodulesAppearInPlace(t *testing.T) {
	t.Parallel()
	inner, innerCommit := newPrivateRepo(files{"a": "pinned"})
	must(inner.Commit(files{"a": "later"}))
	middle, _ := newPrivateRepo(files{"b": "middle"})
	middleCommit := addSubmodule(middle, "inner", innerCommit, "url = "+inner.SSHURL())
	outer, _ := newPrivateRepo(files{"top": "top"})
	addSubmodule(outer, "vendor/middle", middleCommit, "url = ../"+path.Base(middle.HTTPSURL()))
	commit := commitLinks(outer, files{"link": "vendor/middle/inner/../b"})

	ctx, cancel := context.WithCancel(t.Context())
	fsys := must(newStore(t, fullAccess(outer)...).Open(ctx, outer.HTTPSURL(), commit))
	cancel()
	if !must(fs.ReadDir(fsys, "vendor"))[0].IsDir() || !must(fs.Stat(fsys, "vendor/middle")).IsDir() || middle.Listings() != 0 {
		t.Error("the submodule is no directory, or was fetched before a path entered it")
	}
	wantFile(t, fsys, "vendor/middle/inner/a", "pinned")
	wantFile(t, fsys, "link", "middle")
	if err := fstest.TestFS(fsys, "vendor/middle/inner/a"); err != nil {
		t.Error(err)
	}
	if middle.Fetches() > 3 {
		t.Errorf("%d fetches of the submodule, want one of its commit and at most two of its files", middle.Fetches())
	}
}

func TestSubmodulesThatCannotBeRead(t *testing.T) {
	t.Parallel()
	other, otherCommit := newRepo(files{"a": "1"})
	repo, _ := newRepo(nil)
	stray := addSubmodule(repo, "unlisted", otherCommit, "")
	addSubmodule(repo, "file", otherCommit, "url = "+other.FileURL())
	addSubmodule(repo, "path", otherCommit, "url = "+other.Dir())
	addSubmodule(repo, "missing", otherCommit, "url = ../missing")
	addSubmodule(repo, "skipped", otherCommit, "url = ../missing\nupdate = none")
	commit := addSubmodule(repo, "unpushed", strings.Repeat("1", 40), "url = "+other.HTTPSURL())
	broken := must(repo.Commit(files{gitmodules: "[oops"}))
	store := newStore(t, trustOnly(repo))

	for _, name := range []string{"file", "path", "missing"} {
		wantError(t, errorOf(fs.ReadDir(open(t, store, repo.FileURL(), commit), name)), "the configuration does not name it", "source_overrides")
	}
	local := must(store.OpenAllowing(t.Context(), repo.FileURL(), commit, func(string) bool { return true }))
	wantFile(t, local, "file/a", "1")
	wantFile(t, local, "path/a", "1")

	remote := open(t, store, repo.HTTPSURL(), commit)
	for _, c := range []struct{ name, message, nextStep string }{
		{"file", "may not name the local path", gitmodules},
		{"path", "may not name the local path", gitmodules},
		{"unlisted", "has no URL", gitmodules},
		{"missing", "not a git repository", "`repositories`"},
		{"unpushed", "does not have the commit", "never pushed"},
	} {
		for _, err := range []error{errorOf(fs.ReadDir(remote, c.name)), errorOf(fs.Stat(remote, c.name+"/a"))} {
			wantError(t, err, c.message, c.nextStep)
			if errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "submodule "+c.name) {
				t.Errorf("%v passes for a missing file, or does not name the submodule", err)
			}
		}
	}
	wantError(t, errorOf(fs.ReadDir(open(t, store, repo.HTTPSURL(), broken), "file")), "cannot read .gitmodules", "Correct the file")
	if len(must(fs.ReadDir(remote, "skipped")))+len(must(fs.ReadDir(open(t, store, repo.HTTPSURL(), stray), "unlisted"))) > 0 {
		t.Error("what git leaves empty is not empty")
	}
}

func TestRelativeSubmoduleURLs(t *testing.T) {
	for _, c := range []struct{ parent, url, want string }{
		{"https://host/acme/app.git/", "../lib.git", "https://host/acme/lib.git"},
		{"https://me:secret@host/acme/app", "../../other/lib", "https://me:secret@host/other/lib"},
		{"git@host:acme/app", "./lib", "git@host:acme/app/lib"},
		{"git@host:app", "../lib", "git@host:lib"},
		{"git@host/acme/app", "../lib", "ssh://git@host/acme/lib"},
		{"file:///srv/app", "../lib", "file:///srv/lib"},
	} {
		if got := must(submoduleAddress(must(parseRemote(c.parent)), c.url)).written; got != c.want {
			t.Errorf("%s from %s is %s, want %s", c.url, c.parent, got, c.want)
		}
	}
	wantError(t, errorOf(submoduleAddress(must(parseRemote("https://host/app")), "../../elsewhere/lib")), "above the server's root", gitmodules)
}
