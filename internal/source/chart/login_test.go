package chart

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func TestLoginsFallThrough(t *testing.T) {
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		only := func(logins ...Login) loginSource { return under(server.URL, logins...) }
		failing := func(context.Context, string) ([]Login, error) { return nil, errors.New("the cluster is down") }
		unwanted := func(context.Context, string) ([]Login, error) {
			t.Error("asked although an earlier login works")
			return nil, nil
		}
		expired := Login{Username: "old", Password: marker, CACertificate: server.CACertificate}
		password := Login{Username: server.Username, Password: server.Password + "\n"}
		authority := Login{CACertificate: server.CACertificate}
		strange := Login{Username: server.Username, Password: server.Password, CACertificate: serveRepository(t).CACertificate}

		for _, sources := range [][]loginSource{
			{only(), failing, only(expired), only(expired, loginOf(server)), unwanted},
			{only(authority), only(password), unwanted},
			{only(password), only(authority), unwanted},
			{only(strange), only(Login{CACertificate: "ca.pem"}), only(loginOf(server))},
			{only(password, Login{Insecure: true})},
		} {
			wantChart(t, storeWith(t, sources...), server.URL, "", "1.0.0")
		}
		withUser := strings.Replace(server.URL, "://", "://"+server.Username+":"+server.Password+"@", 1)
		wantChart(t, storeWith(t, only(authority)), withUser, "", "1.0.0")

		for _, bad := range []struct {
			sources           []loginSource
			message, nextStep string
		}{
			{[]loginSource{only(expired)}, "the credentials are wrong", "`password`"},
			{[]loginSource{only(authority)}, "it needs a login", "`gitops_helm_source`"},
			{[]loginSource{only(password)}, "untrusted certificate", "`ca_certificate`"},
			{[]loginSource{only(strange), only(Login{Insecure: true})}, "untrusted certificate", "`ca_certificate`"},
			{[]loginSource{only(Login{CACertificate: "ca.pem"})}, "not in PEM form", "file()"},
			{[]loginSource{failing, only(expired)}, "could not be looked up: the cluster is down", "`password`"},
		} {
			wantError(t, errorOf(fetch(t, storeWith(t, bad.sources...), server.URL, "")), bad.message, bad.nextStep)
		}
	})
}

func TestTokenThatExpiresDuringTheRun(t *testing.T) {
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		s := storeWith(t, under(server.URL, loginOf(server)), under(server.URL, Login{Username: server.Username, Password: "renewed"}))
		must(s.Resolve(t.Context(), server.URL, "shop", ""))
		server.SetPassword("renewed")
		wantChart(t, s, server.URL, "", "1.0.0")
	})
}

func TestCheckUsesExactlyItsLogin(t *testing.T) {
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		s := storeFor(t, server)
		wantChart(t, s, server.URL, "", "1.0.0")
		if err := s.Check(t.Context(), server.URL, loginOf(server)); err != nil {
			t.Error(err)
		}
		wantError(t, s.Check(t.Context(), server.URL, Login{Username: "x", Password: marker, Insecure: true}), "authentication refused", "`password`")
		wantError(t, s.Check(t.Context(), server.URL, Login{}), "untrusted certificate", "`ca_certificate`")
		server.SetPassword("other")
		wantError(t, s.Check(t.Context(), server.URL, loginOf(server)), "authentication refused", "`password`")
		server.Stop()
		wantError(t, s.Check(t.Context(), server.URL, loginOf(server)), "connection refused", "can reach")
	})
	public := serve(t, startTokenRegistry, chartserver.Options{Anonymous: true})
	if err := storeWith(t).Check(t.Context(), public.URL, loginOf(public)); err != nil {
		t.Error(err)
	}
	private := serveRegistry(t)
	wantError(t, storeWith(t).Check(t.Context(), private.URL, Login{Insecure: true}), "it needs a login", "`password`")
}

func TestPlainHTTPOnlyWhenAskedFor(t *testing.T) {
	open := chartserver.Options{Anonymous: true, PlainHTTP: true}
	repository := serve(t, chartserver.StartRepository, open, "1.0.0")
	wantChart(t, storeWith(t), repository.URL, "", "1.0.0")
	wantError(t, errorOf(fetch(t, storeWith(t), strings.Replace(repository.URL, "http", "https", 1), "")), "speaks plain HTTP", "http://")

	registry := serve(t, chartserver.StartRegistry, open, "1.0.0")
	wantError(t, errorOf(fetch(t, storeWith(t, under(registry.URL, Login{Insecure: true})), registry.URL, "")), "speaks plain HTTP", "`plain_http`")
	wantChart(t, storeWith(t, under(registry.URL, Login{}), under(registry.URL, Login{PlainHTTP: true})), registry.URL, "", "1.0.0")

	secure := serveRegistry(t, "1.0.0")
	wantError(t, storeWith(t).Check(t.Context(), secure.URL, Login{PlainHTTP: true}), "does not take plain HTTP", "Remove `plain_http`")
}

func TestUsersHelmRepositories(t *testing.T) {
	server := serveRepository(t, "1.0.0")
	authority := writeFile(filepath.Join(t.TempDir(), "ca.pem"), server.CACertificate)
	t.Setenv("HELM_CONFIG_HOME", t.TempDir())
	path := filepath.Join(os.Getenv("HELM_CONFIG_HOME"), "repositories.yaml")
	configure := func(url string) {
		writeFile(path, fmt.Sprintf("repositories:\n- {url: %q, username: %s, password: %s, caFile: %q}", url, server.Username, server.Password, authority))
	}
	expired := under(server.URL, Login{Username: "old", Password: marker, Insecure: true})

	configure(server.URL + "/")
	wantChart(t, storeWith(t), server.URL, "", "1.0.0")
	wantChart(t, storeWith(t, expired), server.URL, "", "1.0.0")
	configure(server.URL + "-other")
	wantError(t, errorOf(fetch(t, storeWith(t, expired), server.URL, "")), "authentication refused", "")
	writeFile(path, "repositories: "+marker)
	wantError(t, errorOf(fetch(t, storeWith(t, expired), server.URL, "")), "repositories.yaml cannot be read", "")
}

func TestUsersRegistryConfiguration(t *testing.T) {
	server := serve(t, startTokenRegistry, chartserver.Options{}, "1.0.0")
	host := must(parseLocation(server.URL)).url.Host
	stored := func(login string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("HELM_CONFIG_HOME", dir)
	writeFile(filepath.Join(dir, "docker-credential-test"), fmt.Sprintf("#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'", server.Username, server.Password))
	authority := under(server.URL, Login{CACertificate: server.CACertificate})
	configure := func(helm, docker string) *Store {
		writeFile(filepath.Join(dir, "registry", "config.json"), helm)
		writeFile(filepath.Join(dir, "config.json"), docker)
		return storeWith(t, authority)
	}

	good := stored(server.Username + ":" + server.Password)
	wantChart(t, configure(good, "{}"), server.URL, "", "1.0.0")
	wantChart(t, configure(stored("old:"+marker), good), server.URL, "", "1.0.0")
	wantChart(t, configure("broken", fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, host)), server.URL, "", "1.0.0")
	wantError(t, errorOf(fetch(t, configure("{}", stored(marker)), server.URL, "")), "config.json is malformed", "`password`")
	wantError(t, errorOf(fetch(t, configure("{}", `{"credsStore": "absent"}`), server.URL, "")), "credential helper failed", "`password`")
}

// elsewhere serves version 1.0.0 on another port, after one redirect of its own, and wants to see no secret.
func elsewhere(t *testing.T, plainHTTP bool) *chartserver.Server {
	other := serve(t, chartserver.StartRepository, chartserver.Options{Anonymous: true, PlainHTTP: plainHTTP}, "1.0.0")
	other.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") != "" || strings.Contains(r.Referer()+r.URL.RawQuery, marker) {
			t.Errorf("credentials went along to %s", r.URL)
		}
		if strings.HasSuffix(r.URL.Path, "/moved") {
			next = http.RedirectHandler("shop-1.0.0.tgz", http.StatusFound)
		}
		next.ServeHTTP(w, r)
	})
	return other
}

func TestCredentialsStayBehind(t *testing.T) {
	for _, plainHTTP := range []bool{false, true} {
		forEachKind(t, func(t *testing.T, server *chartserver.Server) {
			other, login, repoURL := elsewhere(t, plainHTTP), loginOf(server), server.URL
			login.CACertificate += other.CACertificate
			server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if strings.Contains(r.URL.Path, archivePath(server)) && r.Header.Get("Authorization") != "" {
					next = http.RedirectHandler(other.URL+"/moved", http.StatusTemporaryRedirect)
				}
				next.ServeHTTP(w, r)
			})
			if strings.HasPrefix(repoURL, "https") {
				repoURL += "?token=" + marker
			}
			wantChart(t, storeWith(t, under(server.URL, login)), repoURL, "", "1.0.0")

			if strings.HasPrefix(repoURL, "https") {
				answer(server, "index.yaml", content(indexOf(other.URL+"/moved", "")))
				wantChart(t, storeWith(t, under(server.URL, login)), repoURL, "", "1.0.0")
			}
			if other.Downloads() == 0 {
				t.Error("the other server was not asked")
			}
		})
	}
}

func TestAnotherServerGetsItsOwnLogin(t *testing.T) {
	server, repository, registry := serveRepository(t), serveRepository(t, "1.0.0"), serveRegistry(t, "1.0.0")
	logins := []loginSource{under(server.URL, loginOf(server)), under(repository.URL, loginOf(repository)), under(registry.URL, loginOf(registry))}
	for _, link := range []string{repository.URL + "/shop-1.0.0.tgz", registry.URL + "/shop:1.0.0"} {
		answer(server, "index.yaml", content(indexOf(link, "")))
		wantChart(t, storeWith(t, logins...), server.URL, "", "1.0.0")
	}

	answer(server, "index.yaml", http.RedirectHandler(repository.URL+"/index.yaml?token="+marker, http.StatusFound).ServeHTTP)
	wantError(t, storeWith(t).Check(t.Context(), server.URL, Login{Insecure: true}), "redirects to "+repository.URL, "present address")
}
