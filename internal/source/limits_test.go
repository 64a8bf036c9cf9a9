package source

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit/limittest"
)

func TestCommitsThatAreTooLarge(t *testing.T) {
	limittest.Capped(t, func(t *testing.T) {
		repo, commit := newRepo(files{"large": strings.Repeat("x", limit.FileSize+1), "small": "1"})
		fsys := open(t, newStore(t), repo.FileURL(), commit)
		wantError(t, errorOf(fs.ReadFile(fsys, "large")), "more than 64 MiB", "limits")
		wantFile(t, fsys, "small", "1")

		// Each tree holds the one before ten times. A new repository spares a second clone of the large file.
		repo, _ = newRepo(files{"small": "1"})
		entry := "100644 blob " + strings.TrimSpace(must(repo.Git("rev-parse", "HEAD:small")))
		var tree string
		for range 12 {
			var listing string
			for i := range 10 {
				listing += fmt.Sprintf("%s\t%0200d\n", entry, i)
			}
			mktree := exec.CommandContext(t.Context(), "git", "-C", repo.Dir(), "mktree")
			mktree.Stdin = strings.NewReader(listing)
			tree = strings.TrimSpace(string(must(mktree.Output())))
			entry = "040000 tree " + tree
		}
		commit = strings.TrimSpace(must(repo.Git("commit-tree", "-m", "many", tree)))
		must(repo.Git("update-ref", "refs/heads/many", commit))
		wantError(t, errorOf(newStore(t).Open(t.Context(), repo.FileURL(), commit)), "git lists more than 256 MiB", "limits")
	})
}

func TestDirectoryHidesWhatToolsKeepInIt(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, fstest.MapFS{
		".git/config": {}, "sub/.GIT": {}, ".terraform/a": {}, "sub/prod.tfstate": {}, "terraform.tfstate.backup": {}, "sub/a": {Data: []byte("1")},
		"far": {Mode: fs.ModeSymlink, Data: []byte("near/../.git")}, "near": {Mode: fs.ModeSymlink, Data: []byte("sub")},
	}))
	check(exec.CommandContext(t.Context(), "mkfifo", filepath.Join(dir, "pipe")).Run())
	fsys := must(OpenDirectory(dir))
	for _, name := range []string{".git/config", "sub/.GIT", ".terraform/a", "near/prod.tfstate", "terraform.tfstate.backup", "far/config"} {
		wantError(t, errorOf(fs.ReadFile(fsys, name)), "belongs to git or Terraform", "could be committed")
	}
	wantFile(t, fsys, "near/a", "1")
	if got := strings.Join(append(must(fs.Glob(fsys, "*")), must(fs.Glob(fsys, "sub/*"))...), " "); got != "far near pipe sub sub/a" {
		t.Errorf("the directory lists %s", got)
	}
	if _, err := fs.ReadFile(fsys, "pipe"); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("reading a pipe gives %v", err)
	}
}

func TestSubmoduleURLsThatWouldRunAProgram(t *testing.T) {
	parent := must(parseRemote("https://host/acme/app"))
	for _, url := range []string{"ext::true", "fd::0", "--upload-pack=true", "ssh://-V/x", "git@host:-x", "git://host/x", "FILE:///srv/x", "https://host/x\nurl=y"} {
		if remote, err := submoduleAddress(parent, url); err == nil {
			t.Errorf("%q is taken for %s", url, remote)
		}
	}
}
