package source

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

func TestErrorsNameTheCauseAndTheNextStep(t *testing.T) {
	t.Parallel()
	repo, commit := newPrivateRepo(nil)
	https, ssh := repo.HTTPSURL(), repo.SSHURL()
	stranger := must(gitserver.Start(t.TempDir()))
	stranger.Stop()
	closed := httptest.NewServer(nil)
	closed.Close()
	host, _, _ := strings.Cut(server.KnownHosts, " ")
	_, otherKey, _ := strings.Cut(stranger.KnownHosts, " ")
	chatty := newFront(t, repo, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "overloaded by "+server.Password, http.StatusInternalServerError)
	})

	for _, c := range []struct {
		url               string
		credential        Credential
		message, nextStep string
	}{
		{https, trustOnly(repo), "authentication refused", "`username` and `password`"},
		{withUser(https, "wrong:"+server.Password), trustOnly(repo), "authentication refused", "`password`"},
		{withUser(https, server.Password), trustOnly(repo), "authentication refused", "`password`"},
		{https, Credential{URL: https, Password: "two\nlines"}, "the user name or password has more than one line", "`password`"},
		{https, Credential{}, "untrusted certificate", "`ca_certificate`"},
		{https, Credential{URL: https, CACertificate: "ca.pem"}, "the trusted certificate is not in PEM form", "`ca_certificate`"},
		{https + "x", trustOnly(repo), "not a git repository", "`repo_url`"},
		{chatty.repoURL, chatty.credential("me", server.Password), "git: unable to access", "`repo_url`"},
		{closed.URL + "/x", Credential{}, "connection refused", "`repo_url`"},
		{strings.Replace(closed.URL, "http", "ssh", 1) + "/x", Credential{}, "connection refused", "`repo_url`"},
		{ssh, Credential{URL: ssh, SSHPrivateKey: server.SSHPrivateKey}, "unknown host key", "`known_hosts`"},
		{ssh, Credential{URL: ssh, KnownHosts: host + " " + otherKey}, "the host key differs", "`known_hosts`"},
		{ssh, Credential{URL: ssh, KnownHosts: server.KnownHosts, SSHPrivateKey: stranger.SSHPrivateKey}, "authentication refused", "`ssh_private_key`"},
		{ssh, Credential{URL: ssh, KnownHosts: server.KnownHosts, SSHPrivateKey: "id_rsa"}, "authentication refused: the private key cannot be read", "`ssh_private_key`"},
		{ssh + "x", fullAccess(repo)[1], "not a git repository", "`repo_url`"},
		{"file://" + t.TempDir(), Credential{}, "not a git repository", "leave out file://"},
	} {
		t.Run(c.message, func(t *testing.T) {
			t.Parallel()
			err := errorOf(newStore(t, c.credential).Resolve(t.Context(), c.url, ""))
			wantError(t, err, fmt.Sprintf("cannot read %s: %s", Redact(c.url), c.message), c.nextStep)
		})
	}
	wantError(t, errorOf(newStore(t, trustOnly(repo)).Open(t.Context(), https, commit)), "authentication refused", "`password`")
}

func TestGitNotInstalled(t *testing.T) {
	repo, commit := newRepo(files{"a": "1"})
	store := newStore(t)
	open(t, store, repo.FileURL(), commit)
	t.Setenv("PATH", t.TempDir())
	wantError(t, errorOf(nextRun(store).Resolve(t.Context(), repo.FileURL(), "")), "git is not installed", "Install git")
	wantError(t, errorOf(nextRun(store).Open(t.Context(), repo.FileURL(), commit)), "git is not installed", "Install git")
	if len(must(os.ReadDir(packDir(cacheOf(store, repo.FileURL()).dir)))) == 0 {
		t.Error("the cache was taken for damaged")
	}
}

func TestSilentServerTimesOut(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(nil)
	front := newFront(t, repo, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	store := newStore(t, front.credential("", ""))
	store.client.limits = limits{connect: 200 * time.Millisecond, stall: time.Hour}
	wantError(t, errorOf(store.Resolve(t.Context(), front.repoURL, "")), "stopped answering", "`repo_url`")
	wantError(t, errorOf(store.Open(t.Context(), front.repoURL, commit)), "stopped answering", "`repo_url`")
	// A clone prints a line before it connects.
	store.client.limits = limits{connect: time.Hour, stall: 200 * time.Millisecond}
	remote := must(parseRemote(front.repoURL))
	wantError(t, must(store.repository(remote)).fetchAll(t.Context(), remote), "stopped answering", "`repo_url`")
}

func TestSurroundingsDoNotSteerGit(t *testing.T) {
	repo, commit := newPrivateRepo(files{"a": "1"})
	bystander, _ := newRepo(nil)
	must(bystander.Git("config", "url.file:///nowhere/.insteadOf", "file:///"))
	ran := filepath.Join(t.TempDir(), "ran")
	program := writeScript(filepath.Join(t.TempDir(), "reference-transaction"), "touch "+ran)
	setUserConfig(t, "[core]\naskPass = %s\nhooksPath = %s\n[protocol]\nallow = always\n[url \"ext::%[1]s \"]\ninsteadOf = other:", program, filepath.Dir(program))

	t.Chdir(bystander.Dir())
	gitDir := filepath.Join(bystander.Dir(), ".git")
	for name, value := range (files{
		"GIT_DIR": gitDir, "GIT_COMMON_DIR": gitDir, "GIT_WORK_TREE": bystander.Dir(), "GIT_OBJECT_DIRECTORY": filepath.Join(gitDir, "objects"),
		"GIT_NAMESPACE": "other", "SSH_ASKPASS": program,
	}) {
		t.Setenv(name, value)
	}
	store := NewStore(Options{CacheDir: must(filepath.Rel(bystander.Dir(), t.TempDir())), Credentials: []Credential{trustOnly(repo)}})
	wantCommit(t, store, repo.FileURL(), "main", commit)
	wantFile(t, open(t, store, repo.FileURL(), commit), "a", "1")
	wantError(t, errorOf(store.Resolve(t.Context(), repo.HTTPSURL(), "")), "authentication refused", "`password`")
	wantError(t, errorOf(store.Resolve(t.Context(), "other:app", "")), "transport that is not supported", "insteadOf")

	if errorOf(bystander.Git("cat-file", "-e", commit)) == nil {
		t.Error("objects went to the surrounding repository")
	}
	if errorOf(os.Stat(ran)) == nil {
		t.Error("git ran a prompt, a hook or a transport program")
	}
}

func TestASummaryHasNoSecret(t *testing.T) {
	if got := summarize("remote: overloaded by hunter2\n", nil, []string{"hunter2"}); got != "remote: overloaded by ***" {
		t.Error(got)
	}
}
