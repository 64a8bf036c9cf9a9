package source

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var appKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func keyText(kind string, key []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: key}))
}

// enterpriseServer is a private repository, and the API of App 42 with installation 7.
type enterpriseServer struct {
	front
	commit          string
	lookups, tokens atomic.Int32
}

func newEnterpriseServer(t *testing.T, tokenLife time.Duration) *enterpriseServer {
	e := &enterpriseServer{}
	api := http.NewServeMux()
	for path, reply := range map[string]string{"/repos/acme/{repo}/installation": `{"id": 7}`, "/users/someone/installation": `{"id": 7}`, "/app/installations": `[{"id": 7}]`} {
		api.HandleFunc("GET /api/v3"+path, func(w http.ResponseWriter, _ *http.Request) {
			e.lookups.Add(1)
			_, _ = fmt.Fprint(w, reply)
		})
	}
	api.HandleFunc("POST /api/v3/app/installations/7/access_tokens", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprintf(w, `{"token": "ghs_%d", "expires_at": %q}`, e.tokens.Add(1), time.Now().Add(tokenLife).UTC().Format(time.RFC3339))
	})
	repo, commit := newRepo(files{"a": "1"})
	e.commit = commit
	e.front = newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		username, password, _ := r.BasicAuth()
		switch inAPI := strings.HasPrefix(r.URL.Path, "/api/"); {
		case inAPI && isValidJWT(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
			api.ServeHTTP(w, r)
		case !inAPI && username == "x-access-token" && (password == "personal" || password == fmt.Sprint("ghs_", e.tokens.Load())):
			git.ServeHTTP(w, r)
		default:
			challenge(w)
		}
	})
	return e
}

func isValidJWT(jwt string) bool {
	parts := strings.Split(jwt, ".")
	if len(parts) != 3 {
		return false
	}
	var fields struct {
		Alg, Iss string
		Iat, Exp int64
	}
	for _, part := range parts[:2] {
		check(json.Unmarshal(must(base64.RawURLEncoding.DecodeString(part)), &fields))
	}
	sum, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, sum[:], must(base64.RawURLEncoding.DecodeString(parts[2]))) == nil &&
		fields.Alg == "RS256" && fields.Iss == "42" && fields.Iat <= now && now < fields.Exp && fields.Exp <= now+600
}

func (e *enterpriseServer) app(change func(*GitHubApp)) Credential {
	c := e.credential("", "")
	c.GitHubApp = &GitHubApp{ID: "42", PrivateKey: keyText("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(appKey()))}
	if change != nil {
		change(c.GitHubApp)
	}
	return c
}

func TestGitHubAppMakesOneTokenPerRun(t *testing.T) {
	t.Parallel()
	e := newEnterpriseServer(t, time.Hour)
	s := newStore(t, e.app(nil), Credential{URL: e.URL + "/acme", Password: "expired"}, Credential{URL: e.URL + "/other", Password: "x"})
	wantCommit(t, s, e.repoURL, "", e.commit)
	wantFile(t, open(t, s, e.repoURL, e.commit), "a", "1")
	if got := must(s.CredentialsFor(t.Context(), e.repoURL+"?page=2")); len(got) != 2 || got[0].Password != "expired" || got[1].Password != "ghs_1" {
		t.Errorf("got %d credentials, want the longer prefix and then the App's token", len(got))
	}
	if e.lookups.Load() != 1 {
		t.Errorf("%d lookups of the installation, want one", e.lookups.Load())
	}
	for _, path := range []string{"", "/someone", "/api/v3/users/someone/repos", "/api/v3/repos/acme/app/pulls"} {
		if got, err := nextRun(s).CredentialsFor(t.Context(), e.URL+path); err != nil || len(got) != 1 {
			t.Errorf("%q: %d credentials, %v", path, len(got), err)
		}
	}
}

func TestGitHubAppRenewsItsToken(t *testing.T) {
	e := newEnterpriseServer(t, time.Minute)
	s := newStore(t, e.app(func(app *GitHubApp) {
		app.InstallationID, app.APIURL, app.PrivateKey = "7", e.URL+"/api/v3/", keyText("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(appKey())))
	}))
	for _, want := range []string{"ghs_1", "ghs_2"} {
		if got := must(s.CredentialsFor(t.Context(), e.repoURL))[0].Password; got != want || e.lookups.Load() != 0 {
			t.Errorf("got %s after %d lookups, want %s after none", got, e.lookups.Load(), want)
		}
	}
}

func TestGitHubAppFailures(t *testing.T) {
	t.Parallel()
	e := newEnterpriseServer(t, time.Hour)
	for message, change := range map[string]func(*GitHubApp){
		"authentication refused": func(app *GitHubApp) { app.ID = "43" },
		"not installed":          func(app *GitHubApp) { app.InstallationID = "8" },
		"not an RSA key":         func(app *GitHubApp) { app.PrivateKey = server.Password },
	} {
		wantError(t, errorOf(newStore(t, e.app(change)).Resolve(t.Context(), e.repoURL, "")), message, "`github_app`")

		s := newStore(t, e.app(change), Credential{URL: e.URL, Password: "personal"})
		wantCommit(t, s, e.repoURL, "", e.commit)
		others, err := s.CredentialsFor(t.Context(), e.repoURL)
		if wantError(t, err, message, "`github_app`"); len(others) != 1 {
			t.Errorf("got %d other credentials, want one", len(others))
		}
	}
}

func TestAnswersOfTheGitHubAPI(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status                    int
		reply, installation, want string
	}{
		"a sign-in page":        {status: 200, reply: "<html>", want: "not that of GitHub's API"},
		"no installation in it": {status: 200, reply: "{}", want: "not that of GitHub's API"},
		"no token in it":        {status: 201, reply: "{}", installation: "7", want: "not that of GitHub's API"},
		"too long":              {status: 201, reply: strings.Repeat(" ", maxAPIReply) + `{"token": "x"}`, installation: "7", want: "not that of GitHub's API"},
		"a suspension":          {status: 403, want: "access denied"},
		"a failure":             {status: 500, reply: `{"message": "` + server.Password + `"}`, want: "the server answered 500 Internal Server Error"},
		"a name for a number":   {status: 201, reply: `{"token": "x"}`, installation: "acme", want: "the App is not installed there"},
	} {
		t.Run(name, func(t *testing.T) {
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				_, _ = fmt.Fprint(w, c.reply)
			}))
			defer api.Close()
			key := keyText("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(appKey()))
			s := newStore(t, Credential{URL: api.URL, GitHubApp: &GitHubApp{ID: "42", InstallationID: c.installation, PrivateKey: key}})
			wantError(t, errorOf(s.CredentialsFor(t.Context(), api.URL+"/acme/app")), c.want, "`github_app`")
		})
	}
}

func TestDefaultAPIURL(t *testing.T) {
	for repoURL, want := range map[string]string{
		"https://GitHub.com/a/b":         "https://api.github.com",
		"https://api.github.com/repos/a": "https://api.github.com",
		"https://acme.ghe.com/a/b":       "https://api.acme.ghe.com",
		"https://notgithub.com:8443/a/b": "https://notgithub.com:8443/api/v3",
	} {
		if got := defaultAPIURL(must(parseRemote(repoURL))); got != want {
			t.Errorf("the API of %s is %s, want %s", repoURL, got, want)
		}
	}
}
