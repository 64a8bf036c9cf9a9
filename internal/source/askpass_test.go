package source

import (
	"net/http"
	"path/filepath"
	"testing"
)

func TestAskPassAnswersOnlyNamedServers(t *testing.T) {
	repo, commit := newPrivateRepo(nil)
	t.Setenv("GIT_ASKPASS", writeScript(filepath.Join(t.TempDir(), "askpass"),
		`case "$1" in Username*) echo `+server.Username+`;; *) echo `+server.Password+`;; esac`))
	wantCommit(t, newStore(t, trustOnly(repo)), repo.HTTPSURL(), "main", commit)

	t.Setenv("GIT_SSL_NO_VERIFY", "1")
	stranger := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Header.Get("Authorization") != "" {
			t.Error("a server that the user has not named got the login")
		}
		challenge(w)
	})
	redirecting := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, stranger.URL+r.URL.RequestURI(), http.StatusFound)
	})
	store := newStore(t)
	store.AllowAskPass(redirecting.URL)
	for _, url := range []string{stranger.repoURL, redirecting.repoURL} {
		wantError(t, errorOf(store.Resolve(t.Context(), url, "main")), "authentication refused", "GIT_ASKPASS")
	}
}

func TestWhichServersAURLNames(t *testing.T) {
	t.Setenv("GIT_ASKPASS", "program")
	for _, c := range []struct {
		named, asked string
		isAllowed    bool
	}{
		{"https://me:secret@Host:443/a/b.git", "https://host/c", true},
		{"git@host:a/b.git", "https://host/c", true},
		{"ssh://git@host:7999/a/b.git", "https://host/c", true},
		{"git@host:a/b.git", "http://host/c", false},
		{"https://host/a", "http://host/a", false},
		{"https://host/a", "https://host:8443/a", false},
		{"https://host/a", "https://host@other/a", false},
		{"host/a", "https://host/a", false},
	} {
		var program askPass
		program.allow(c.named)
		if got := program.programFor(must(parseRemote(c.asked))) != ""; got != c.isAllowed {
			t.Errorf("%s names the server of %s: %t, want %t", c.named, c.asked, got, c.isAllowed)
		}
	}
}
