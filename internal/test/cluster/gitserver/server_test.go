package gitserver_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// client is a git user who trusts the server and holds its SSH key.
type client struct {
	dir string
	env []string
}

func start(t *testing.T) (*gitserver.Server, client) {
	t.Helper()
	server := must(gitserver.Start(t.TempDir()))
	t.Cleanup(server.Stop)
	dir := t.TempDir()
	for name, content := range map[string]string{"ca": server.CACertificate, "key": server.SSHPrivateKey, "hosts": server.KnownHosts} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return server, client{dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_SSL_CAINFO=" + filepath.Join(dir, "ca"),
		fmt.Sprintf("GIT_SSH_COMMAND=ssh -F none -i '%[1]s/key' -o UserKnownHostsFile='%[1]s/hosts' -o BatchMode=yes", dir),
	}}
}

func (c client) git(args ...string) (string, error) {
	command := exec.Command("git", args...)
	command.Dir, command.Env = c.dir, c.env
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %v: %w: %s", args, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func TestEveryTransportServesTheLatestCommit(t *testing.T) {
	server, client := start(t)
	repo := must(server.NewRepo("acme/deploy"))
	must(repo.Commit(map[string]string{"old/a": "a"}))
	sha := must(repo.Commit(map[string]string{"new/b": "b"}, "old"))

	for clone, url := range map[string]string{"https": repo.HTTPSURL(), "ssh": repo.SSHURL(), "file": repo.FileURL()} {
		must(client.git("clone", url, clone))
		if got := must(client.git("-C", clone, "rev-parse", "main")); got != sha {
			t.Errorf("%s: main is %s, want %s", url, got, sha)
		}
		if got := must(client.git("-C", clone, "ls-files")); got != "new/b" {
			t.Errorf("%s: files are %q, want new/b", url, got)
		}
	}

	if err := repo.Remove(); err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{repo.HTTPSURL(), repo.SSHURL(), repo.FileURL()} {
		if _, err := client.git("ls-remote", url); err == nil {
			t.Errorf("%s is served after Remove", url)
		}
	}
}

func TestPrivateRepoNeedsThePassword(t *testing.T) {
	server, client := start(t)
	repo := must(server.NewPrivateRepo("private"))
	must(repo.Commit(nil))
	for password, accepted := range map[string]bool{"": false, "wrong": false, server.Password: true} {
		url := strings.Replace(repo.HTTPSURL(), "://", "://"+server.Username+":"+password+"@", 1)
		if _, err := client.git("ls-remote", url); (err == nil) != accepted {
			t.Errorf("password %q: error %v, want accepted = %t", password, err, accepted)
		}
	}
}

func TestRequestsAreCountedInBothProtocols(t *testing.T) {
	server, client := start(t)
	for _, version := range []string{"0", "2"} {
		repo := must(server.NewRepo("v" + version))
		must(repo.Commit(nil))
		must(client.git("-c", "protocol.version="+version, "ls-remote", repo.HTTPSURL()))
		must(client.git("-c", "protocol.version="+version, "clone", repo.HTTPSURL()))
		if repo.Listings() != 2 || repo.Fetches() != 1 {
			t.Errorf("protocol %s: %d listings and %d fetches, want 2 and 1", version, repo.Listings(), repo.Fetches())
		}
	}
}

func TestLargeRequests(t *testing.T) {
	server, client := start(t)
	repo := must(server.NewRepo("large"))
	sha := must(repo.Commit(nil))
	var refs strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&refs, "%s refs/tags/v%d\n", sha, i)
	}
	if err := os.WriteFile(filepath.Join(repo.Dir(), ".git", "packed-refs"), []byte(refs.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	// git compresses a request that fits its buffer, and sends a longer one in chunks.
	must(client.git("-c", "http.postBuffer=1m", "clone", repo.HTTPSURL(), "compressed"))
	must(client.git("-c", "http.postBuffer=65536", "clone", repo.HTTPSURL(), "chunked"))
	if repo.Fetches() != 2 {
		t.Errorf("%d fetches, want 2", repo.Fetches())
	}
}
