package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

func commitLinks(repo *gitserver.Repo, links files) string {
	for link, target := range links {
		check(os.Symlink(target, filepath.Join(repo.Dir(), link)))
	}
	return must(repo.Commit(nil))
}

func TestCommitIsAFileSystem(t *testing.T) {
	t.Parallel()
	content := files{
		"a.yaml": "a", "a/b/c": "c", "a-b": "", "odd \t\n\"é": "odd", "binary": "\x00\r\n\xff", "large": strings.Repeat("x", 100_000),
		"model.bin": "version https://git-lfs.github.com/spec/v1\n", ".gitattributes": "*.bin filter=lfs\na.yaml export-ignore\n",
	}
	repo, _ := newRepo(content)
	commit := commitLinks(repo, files{"file-link": "a/b/c", "a/dir-link": "b"})
	ctx, cancel := context.WithCancel(t.Context())
	fsys := must(newStore(t).Open(ctx, repo.FileURL(), commit))
	cancel()

	for name, want := range content {
		wantFile(t, fsys, name, want)
	}
	if err := fstest.TestFS(fsys, "a.yaml", "a/b/c", "file-link"); err != nil {
		t.Error(err)
	}
}

// The work tree that the commit was made from is the reference.
func TestCommitBehavesLikeADirectory(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(files{"top": "top", "d/e/f": "f", "d/g": "g", "d/run": "#!"})
	check(os.Chmod(filepath.Join(repo.Dir(), "d/run"), 0o755))
	commit := commitLinks(repo, files{
		"deep": "d/e", "chain": "deep/f", "d/up": "../top", "after-link": "deep/../g", "d/self": ".", "slash": "d//e/", "through-file": "top/../top",
		"dangling": "nothing", "out": "../x", "d/out": "../../x", "absolute": "/top", "loop": "loop2", "loop2": "loop",
	})
	fromGit, onDisk := open(t, newStore(t), repo.FileURL(), commit), must(OpenDirectory(repo.Dir()))

	for _, name := range strings.Fields(`top d d/run deep deep/f chain d/up after-link d/self/self/g slash slash/f through-file dangling dangling/x
		out d/out absolute loop loop/x missing d/missing/x top/x /top d/../top d/`) {
		if got, want := describe(fromGit, name), describe(onDisk, name); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
	for name, message := range (files{"out": "out of the repository", "d/out": "out of the repository", "absolute": "absolute target /top", "loop": "loop"}) {
		wantError(t, errorOf(fs.Stat(fromGit, name)), message, "same repository")
	}
}

func describe(fsys fs.FS, name string) string {
	var outcomes []string
	note := func(value any, err error) {
		if err != nil {
			value = fmt.Sprint("error, missing: ", errors.Is(err, fs.ErrNotExist))
		}
		outcomes = append(outcomes, fmt.Sprint(value))
	}
	for _, stat := range []func(fs.FS, string) (fs.FileInfo, error){fs.Stat, fs.Lstat} {
		if info, err := stat(fsys, name); err != nil {
			note(nil, err)
		} else {
			note(info.Mode()&^0o077, nil)
		}
	}
	note(fs.ReadFile(fsys, name))
	note(fs.ReadLink(fsys, name))
	note(fs.ReadDir(fsys, name))
	return strings.Join(outcomes, " | ")
}

func TestFilesShareOneProcessThatEndsByItself(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a": "1", "b": "2", "c": "3", "d": "4"})
	store := newStore(t)
	fsys, blobs := open(t, store, repo.FileURL(), commit), &cacheOf(store, repo.FileURL()).blobs
	running := func() *catFile {
		blobs.mu.Lock()
		defer blobs.mu.Unlock()
		return blobs.process
	}
	if running() != nil {
		t.Error("contents were read before anyone asked")
	}
	wantFile(t, fsys, "a", "1")
	process := running()
	wantFile(t, fsys, "b", "2")
	if process == nil || running() != process {
		t.Fatal("the second file had a process of its own")
	}
	eventually(t, "the process has ended", func() bool { return running() == nil && process.cmd.ProcessState != nil })
	// What a caller does to a content does not reach the next one.
	content, err := fs.ReadFile(fsys, "a")
	check(err)
	content[0] = 'x'
	wantFile(t, fsys, "a", "1")
	if running() != nil {
		t.Error("git was asked for a small file again")
	}
	wantFile(t, fsys, "c", "3")

	check(running().cmd.Process.Kill())
	wantFile(t, fsys, "d", "4")
}

func TestFailureToReadIsNotAMissingFile(t *testing.T) {
	repo, _ := newRepo(files{"d/a": "1"})
	commit := commitLinks(repo, files{"link": "d"})
	store := newStore(t, trustOnly(repo))
	fsys := open(t, store, repo.HTTPSURL(), commit)
	check(os.RemoveAll(store.cacheDir))
	// Writing the certificate for a new download now fails with ENOENT.
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))

	for _, err := range []error{errorOf(fs.ReadFile(fsys, "d/a")), errorOf(fsys.Open("d/a")), errorOf(fs.Stat(fsys, "link/a")), errorOf(fs.ReadLink(fsys, "link"))} {
		wantError(t, err, "no such file", "TMPDIR")
		if errors.Is(err, fs.ErrNotExist) || os.IsNotExist(err) {
			t.Errorf("%v passes for a missing file", err)
		}
	}
}
