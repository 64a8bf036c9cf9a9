package source

import (
	"os"
	"sync"
)

const askPassHint = "GIT_ASKPASS is asked only for servers that you name, and not for those that only a repository's " +
	"content or a redirect names. Add the server's URL to the provider's `repositories`, or give the command --token."

// askPass is the user's GIT_ASKPASS program. That of Jenkins answers every prompt with the same login, whichever
// host it is for, so git may ask it only for servers that the user has named.
type askPass struct {
	// servers is a set of address.server().
	servers sync.Map
}

// AllowAskPass lets GIT_ASKPASS give its login to the servers of these URLs. The user must have written them:
// never pass a URL from content that a pull request could change. What is no remote URL is passed over.
func (s *Store) AllowAskPass(urls ...string) {
	for _, url := range urls {
		s.client.askPass.allow(url)
	}
}

func (a *askPass) allow(url string) {
	named, err := parseAddress(Redact(url))
	if err != nil {
		return
	}
	if named.scheme == schemeSSH {
		// A forge serves HTTPS under the same name.
		named = address{scheme: schemeHTTPS, host: named.host}
	}
	a.servers.Store(named.server(), true)
}

// programFor returns "" if there is no program, or if remote may not have its login.
func (a *askPass) programFor(remote address) string {
	if _, isNamed := a.servers.Load(remote.server()); !isNamed {
		return ""
	}
	return os.Getenv("GIT_ASKPASS")
}

func (a *askPass) isWithheldFrom(remote address) bool {
	return remote.isHTTP() && os.Getenv("GIT_ASKPASS") != "" && a.programFor(remote) == ""
}

func (s *session) useAskPass(program string) {
	s.setEnv("GIT_ASKPASS=" + program)
	// Since 2.46, git counts the program as a prompt.
	s.setConfig("credential.interactive=true")
	// Git would ask the program for the server that it is redirected to. The client follows redirects itself.
	s.setHTTPConfig("followRedirects=false")
}
