package source

import (
	"cmp"
	"slices"
	"strings"
)

// Credential says how to reach the repositories under URL.
type Credential struct {
	URL, Username, Password, SSHPrivateKey, KnownHosts, CACertificate string
	// Insecure turns off the check of the server's certificate or host key.
	Insecure bool
}

// login is one way to authenticate. The zero value leaves it to the user's own git configuration.
type login struct {
	username, password, privateKey string
}

// trust says how the server is verified. The zero value leaves it to the user's own configuration.
type trust struct {
	caCertificate, knownHosts string
	insecure                  bool
}

// matching returns the credentials for remote, longest prefix first. Scheme, host and
// port must be equal, and the path must match up to a slash.
func matching(credentials []Credential, remote address) []Credential {
	var matches []Credential
	lengths := map[string]int{}
	for _, c := range credentials {
		scope, err := parseAddress(c.URL)
		if err != nil || scope.server() != remote.server() {
			continue
		}
		if prefix := repositoryPath(scope.path); strings.HasPrefix(repositoryPath(remote.path)+"/", prefix+"/") {
			matches = append(matches, c)
			lengths[c.URL] = len(prefix)
		}
	}
	slices.SortStableFunc(matches, func(a, b Credential) int { return lengths[b.URL] - lengths[a.URL] })
	return matches
}

// trustFor takes the closest match that says anything about trust. It holds for every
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
	// A value read with file() tends to end in a newline. A token needs some user name, and
	// this is the one that Argo CD sends.
	return login{username: cmp.Or(strings.TrimRight(username, "\r\n"), "x-access-token"), password: strings.TrimRight(password, "\r\n")}
}
