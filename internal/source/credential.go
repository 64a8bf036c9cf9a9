package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Credential says how to reach the repositories under URL.
type Credential struct {
	URL, Username, Password, SSHPrivateKey, KnownHosts, CACertificate string
	// Insecure turns off the check of the server's certificate or host key.
	Insecure bool
	// PlainHTTP reaches an OCI registry without TLS. Other URLs say so in their scheme.
	PlainHTTP bool
	// GitHubApp logs in with an installation token, before Password is tried.
	GitHubApp *GitHubApp
}

// CredentialsFor returns the entries that cover an http(s) URL, longest first, with a GitHub
// App's token as Password. An App that gets no token is left out, unless its entry has a
// password too, and the first such failure is returned along with the other entries.
func (s *Store) CredentialsFor(ctx context.Context, url string) ([]Credential, error) {
	remote, err := parseAddress(Redact(url))
	if err != nil || !remote.isHTTP() {
		return nil, hint.With(fmt.Errorf("%q is not an http(s) URL", Redact(url)), "Write the URL as https://host/path.")
	}
	matches := matching(s.client.credentials, remote)
	var usable []Credential
	var firstFailure error
	for _, c := range matches {
		if c.GitHubApp != nil {
			token, err := s.client.apps.token(ctx, *c.GitHubApp, remote, trustFor(remote, matches))
			firstFailure = cmp.Or(firstFailure, err)
			if err == nil {
				c.Username = spec.TokenUsername
				c.Password = token
			} else if c.Password == "" {
				continue
			}
		}
		usable = append(usable, c)
	}
	return usable, firstFailure
}

// PasswordsOnServer returns a list for each entry that has a password for some path of a URL's server, the longest
// path first. The list has that entry, and then those that cover it.
func (s *Store) PasswordsOnServer(url string) (lists [][]Credential) {
	remote, err := parseAddress(Redact(url))
	for _, c := range s.client.credentials {
		scope, scopeErr := parseAddress(c.URL)
		isOnServer := err == nil && scopeErr == nil && scope.server() == remote.server()
		if isOnServer && c.Password != "" {
			lists = append(lists, append([]Credential{c}, matching(s.client.credentials, scope)...))
		}
	}
	slices.SortStableFunc(lists, func(a, b []Credential) int { return len(b[0].URL) - len(a[0].URL) })
	return lists
}

// Covers reports whether the entry is meant for a URL.
func (c Credential) Covers(url string) bool {
	remote, err := parseAddress(Redact(url))
	return err == nil && len(matching([]Credential{c}, remote)) > 0
}

// login is one way to authenticate. The zero value leaves it to the user's own git configuration.
type login struct {
	username, password, privateKey string
	// app stands for a password that is made when its turn comes.
	app *GitHubApp
}

// trust says how the server is verified. The zero value leaves it to the user's own configuration.
type trust struct {
	caCertificate, knownHosts string
	insecure                  bool
}

// matching returns the credentials for remote, longest prefix first. Scheme, host and
// port must be equal, and the path must match up to a slash, in any letter case, as in Argo CD.
func matching(credentials []Credential, remote address) []Credential {
	var matches []Credential
	lengths := map[string]int{}
	for _, c := range credentials {
		scope, err := parseAddress(c.URL)
		if err != nil || scope.server() != remote.server() {
			continue
		}
		prefix := repositoryPath(strings.ToLower(scope.path))
		if strings.HasPrefix(repositoryPath(strings.ToLower(remote.path))+"/", prefix+"/") {
			matches = append(matches, c)
			lengths[c.URL] = len(prefix)
		}
	}
	slices.SortStableFunc(matches, func(a, b Credential) int { return lengths[b.URL] - lengths[a.URL] })
	return matches
}

// trustFor takes the closest match that says anything about trust. That trust serves every
// login, so that a refusal never leads to a weaker check of the server.
func trustFor(remote address, matches []Credential) trust {
	for _, c := range matches {
		t := trust{insecure: c.Insecure}
		switch remote.scheme {
		case schemeHTTPS:
			t.caCertificate = c.CACertificate
		case schemeSSH:
			t.knownHosts = c.KnownHosts
		}
		if t != (trust{}) {
			return t
		}
	}
	return trust{}
}

// loginsFor returns the logins to try, in order.
func loginsFor(remote address, matches []Credential) []login {
	var logins []login
	add := func(l login) {
		if !slices.Contains(logins, l) {
			logins = append(logins, l)
		}
	}
	if remote.isHTTP() && remote.password != "" {
		add(passwordLogin(remote.user, remote.password))
	}
	for _, c := range matches {
		if remote.isHTTP() && c.GitHubApp != nil {
			add(login{app: c.GitHubApp})
		}
		switch {
		case remote.isHTTP() && c.Username+c.Password != "":
			add(passwordLogin(cmp.Or(c.Username, remote.user), c.Password))
		case remote.scheme == schemeSSH && c.SSHPrivateKey != "":
			add(login{username: c.Username, privateKey: c.SSHPrivateKey})
		}
	}
	add(login{})
	if remote.isHTTP() && remote.user != "" && remote.password == "" {
		// A lone user name may be a token. It comes last, as it is a failed login if it is not.
		add(passwordLogin(remote.user, ""))
	}
	return logins
}

func passwordLogin(username, password string) login {
	// A value read with file() tends to end in a newline.
	return login{
		username: cmp.Or(strings.TrimRight(username, "\r\n"), spec.TokenUsername),
		password: strings.TrimRight(password, "\r\n"),
	}
}
