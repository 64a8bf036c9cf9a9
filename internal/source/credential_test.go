package source

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestCredentialsMatchAtAPathBoundary(t *testing.T) {
	credentials := []Credential{{URL: "https://host"}, {URL: "https://HOST:443/acme/app.git"}, {URL: "https://host/acme"}, {URL: "git@host:acme/"}, {URL: "host/acme"}}
	for url, want := range map[string]string{
		"https://host/acme/app":         "https://HOST:443/acme/app.git https://host/acme https://host",
		"https://me@Host/acme/app2.git": "https://host/acme https://host",
		"https://host/acme-evil/app":    "https://host",
		"https://host/acme/../evil":     "https://host",
		"https://host/acme/%2e%2e/evil": "https://host",
		"ssh://git@host/acme/app":       "git@host:acme/",
		"https://host.evil/acme/app":    "",
		"https://host@evil/acme/app":    "",
		"https://host:8443/acme/app":    "",
		"http://host/acme/app":          "",
	} {
		var got []string
		for _, c := range matching(credentials, must(parseRemote(url))) {
			got = append(got, c.URL)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %q, want %q", url, got, want)
		}
	}
}

func TestRefusalFallsThroughToTheUsersOwnConfiguration(t *testing.T) {
	repo, commit := newPrivateRepo(nil)
	var mu sync.Mutex
	var tried []string
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		mu.Lock()
		defer mu.Unlock()
		user, _, ok := r.BasicAuth()
		if ok {
			tried = slices.Compact(append(tried, user))
		}
		if user == "stranger" {
			http.NotFound(w, r) // how hosts answer a valid login that lacks access
			return
		}
		git.ServeHTTP(w, r)
	})
	setUserConfig(t, "[credential]\nhelper = %s", writeScript(filepath.Join(t.TempDir(), "helper"), "echo username="+server.Username+"; echo password="+server.Password))

	wantCommit(t, newStore(t, front.credential("stranger", "x"), Credential{URL: front.repoURL, Username: "expired", Password: "x"}), front.repoURL, "", commit)
	mu.Lock()
	defer mu.Unlock()
	if want := []string{"expired", "stranger", server.Username}; !slices.Equal(tried, want) {
		t.Errorf("tried %q, want %q", tried, want)
	}
}

func TestLoneUserNameInTheURL(t *testing.T) {
	repo, commit := newRepo(nil)
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if user, password, _ := r.BasicAuth(); user == "token" || user+password == "bobsecret" {
			git.ServeHTTP(w, r)
			return
		}
		challenge(w)
	})
	accounts := writeFile(filepath.Join(t.TempDir(), "accounts"), withUser(front.URL, "alice:other")+"\n"+withUser(front.URL, "bob:secret")+"\n")
	setUserConfig(t, "[credential]\nhelper = store --file=%s", accounts)
	for _, user := range []string{"token", "bob"} {
		wantCommit(t, newStore(t, front.credential("", "")), withUser(front.repoURL, user), "", commit)
	}
}

func TestSecretsLeaveNoTrace(t *testing.T) {
	repo, base := newPrivateRepo(nil)
	commit := must(repo.Commit(files{"a": "1"}))
	must(repo.Git("update-ref", "refs/pull/1/head", commit))
	must(repo.Git("reset", "--hard", base))

	// Everything that a run may write goes under one directory, the arguments of git included.
	dir, bin := t.TempDir(), t.TempDir()
	temp := filepath.Join(dir, "temp")
	check(os.Mkdir(temp, 0o700))
	setUserConfig(t, "[credential]\nhelper = store --file=%s/stored\n[credential %q]\nhelper = store --file=%[1]s/scoped", dir, serverOf(repo.HTTPSURL()))
	writeScript(filepath.Join(bin, "git"), `echo "$@" >>`+dir+`/arguments; exec `+must(exec.LookPath("git"))+` "$@"`)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("TMPDIR", temp)
	t.Setenv("GIT_TRACE2_EVENT", filepath.Join(dir, "trace"))
	t.Setenv("GIT_TRACE2_ENV_VARS", "GITOPS_GIT_PASSWORD")

	for name, url := range (files{"https": repo.HTTPSURL(), "ssh": repo.SSHURL(), "inline": withUser(repo.HTTPSURL(), server.Username+":"+server.Password)}) {
		store := NewStore(Options{CacheDir: filepath.Join(dir, name), Credentials: fullAccess(repo)})
		wantCommit(t, store, url, "refs/pull/1/head", commit)
		wantFile(t, open(t, store, url, commit), "a", "1")
	}

	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if content := string(must(os.ReadFile(path))); strings.Contains(content, server.Password) || strings.Contains(content, "PRIVATE KEY") {
				t.Errorf("%s holds a secret", path)
			}
		}
		return err
	}))
	if !strings.Contains(string(must(os.ReadFile(filepath.Join(dir, "arguments")))), "clone") || len(must(os.ReadDir(temp))) > 0 {
		t.Error("the arguments were not recorded, or temporary files remain")
	}
}

func TestPasswordStaysBehindOnARedirect(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(nil)
	var leaked, locked atomic.Bool
	serveMoved := func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		user, _, _ := r.BasicAuth()
		if user == "old" {
			leaked.Store(true)
		}
		if locked.Load() && user != "new" {
			challenge(w)
			return
		}
		git.ServeHTTP(w, r)
	}
	moved := newFront(t, repo, serveMoved)
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveMoved(w, r, proxyTo(repo)) }))
	defer plain.Close()

	for target, asksFirst := range map[string]bool{moved.URL: false, plain.URL: true} {
		old := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if _, _, ok := r.BasicAuth(); asksFirst && !ok {
				challenge(w)
				return
			}
			http.Redirect(w, r, target+r.URL.RequestURI(), http.StatusMovedPermanently)
		})
		credentials := []Credential{old.credential("old", "secret"), moved.credential("", "")}
		locked.Store(false)
		wantCommit(t, newStore(t, credentials...), old.repoURL, "", commit)
		locked.Store(true)
		wantError(t, errorOf(newStore(t, credentials...).Resolve(t.Context(), old.repoURL, "")), "which redirects to "+target, "`password`")
		wantCommit(t, newStore(t, append(credentials, Credential{URL: target, Username: "new", Password: "x"})...), old.repoURL, "", commit)
	}
	if leaked.Load() {
		t.Error("the password followed the redirect")
	}
}

func TestRedirectsWithinAServer(t *testing.T) {
	t.Parallel()
	repo, commit := newPrivateRepo(files{"a": "1"})
	repoPath := strings.TrimPrefix(repo.HTTPSURL(), serverOf(repo.HTTPSURL()))
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		targets := files{"/renamed/info/refs": "https://" + r.Host + repoPath + "/info/refs", "/loop/info/refs": "/loop/info/refs", "/portal/info/refs": "/sign-in"}
		if target, ok := targets[r.URL.Path]; ok {
			http.Redirect(w, r, target+"?"+r.URL.RawQuery, http.StatusFound)
			return
		}
		git.ServeHTTP(w, r)
	})
	renamed := front.credential(server.Username, server.Password+"\n")
	renamed.URL += "/renamed"
	wantFile(t, open(t, newStore(t, renamed), renamed.URL, commit), "a", "1")

	store := newStore(t, front.credential(server.Username, server.Password))
	wantError(t, errorOf(store.Resolve(t.Context(), front.URL+"/loop", "")), "too many redirects", "`repo_url`")
	wantError(t, errorOf(store.Resolve(t.Context(), front.URL+"/portal", "")), "sign-in page", "`password`")
}

func TestCertificateOutranksTheEnvironment(t *testing.T) {
	repo, commit := newRepo(nil)
	url := repo.HTTPSURL()
	wrong := newFront(t, repo, nil).credential("", "").CACertificate

	t.Setenv("GIT_SSL_CAINFO", writeFile(filepath.Join(t.TempDir(), "wrong"), wrong))
	wantCommit(t, newStore(t, trustOnly(repo)), url, "", commit)
	wantCommit(t, newStore(t, Credential{URL: url, Insecure: true}), url, "", commit)

	t.Setenv("GIT_SSL_CAINFO", writeFile(filepath.Join(t.TempDir(), "right"), server.CACertificate))
	wantCommit(t, newStore(t), url, "", commit)
	t.Setenv("GIT_SSL_NO_VERIFY", "1")
	setUserConfig(t, "[http %q]\nsslVerify = false", url)
	wantError(t, errorOf(newStore(t, Credential{URL: url, CACertificate: wrong}).Resolve(t.Context(), url, "")), "untrusted certificate", "`ca_certificate`")
}

func TestSSHKeysAndHosts(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(nil)
	url := repo.SSHURL()
	pasted := strings.ReplaceAll(strings.TrimSpace(server.SSHPrivateKey), "\n", "\r\n")
	wantCommit(t, newStore(t, Credential{URL: url, SSHPrivateKey: pasted, Insecure: true}), url, "", commit)
	wantCommit(t, newStore(t, append(fullAccess(repo), Credential{URL: url, SSHPrivateKey: "broken"})...), url, "", commit)
}

func TestUsersOwnSSHCommand(t *testing.T) {
	repo, commit := newRepo(nil)
	url, dir := repo.SSHURL(), t.TempDir()
	command := "ssh -F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -i " + writeFile(filepath.Join(dir, "key"), server.SSHPrivateKey)

	t.Run("core.sshCommand", func(t *testing.T) {
		setUserConfig(t, "[core]\nsshCommand = %s\n[url %q]\ninsteadOf = alias:app", command, url)
		wantCommit(t, newStore(t), "alias:app", "", commit)
	})
	t.Run("GIT_SSH", func(t *testing.T) {
		t.Setenv("GIT_SSH", writeScript(filepath.Join(dir, "my wrapper"), "exec "+command+` "$@"`))
		wantCommit(t, newStore(t), url, "", commit)
	})
	t.Run("GIT_SSH_COMMAND", func(t *testing.T) {
		t.Setenv("GIT_SSH_COMMAND", command)
		wantCommit(t, newStore(t, Credential{URL: url, KnownHosts: server.KnownHosts}), url, "", commit)
		strict := newStore(t, Credential{URL: url, KnownHosts: "# no host"})
		wantError(t, errorOf(strict.Resolve(t.Context(), url, "")), "unknown host key", "`known_hosts`")
	})
}

func TestPrivateFiles(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	file := must(newPrivateFile("key"))
	if mode := must(os.Stat(file.path)).Mode(); mode != 0o600 || string(must(os.ReadFile(file.path))) != "key" {
		t.Errorf("mode %s, or the wrong content", mode)
	}
	file.remove()

	long := time.Now().Add(-2 * time.Hour)
	writeFile(filepath.Join(dir, privateFilePrefix+"in-use"), "")
	check(os.Chtimes(writeFile(filepath.Join(dir, privateFilePrefix+"abandoned"), ""), long, long))
	check(os.Chtimes(writeFile(filepath.Join(dir, "unrelated"), ""), long, long))
	removeAbandonedFiles(dir)
	if got := must(fs.Glob(os.DirFS(dir), "*")); !slices.Equal(got, []string{privateFilePrefix + "in-use", "unrelated"}) {
		t.Errorf("left %q", got)
	}
}
