package source

import (
	"context"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// environmentHelper is a credential helper that answers from the environment and stores nothing.
const environmentHelper = `!f() { if [ "$1" = get ]; then ` +
	`printf 'username=%s\npassword=%s\n' "$GITOPS_GIT_USERNAME" "$GITOPS_GIT_PASSWORD"; fi; }; f`

var tracedLocation = regexp.MustCompile(`(?i)<= Recv header: location: *(\S+)`)

func (s *session) useHTTPLogin(remote address, l login) error {
	if l == (login{}) {
		if remote.user != "" && remote.password == "" {
			// The user's helper picks the account by this name. It may be a token, so it
			// goes where git itself puts -c settings, and not on the command line.
			setting := shellQuote("credential." + remote.server() + ".username=" + remote.user)
			s.setEnv("GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS")+" "+setting))
		}
		return nil
	}
	if strings.ContainsAny(l.username+l.password, "\r\n\x00") {
		return hint.With(errors.New("the user name or password has more than one line"),
			"Check `username` and `password` in the provider's `repositories`.")
	}
	s.setEnv("GITOPS_GIT_USERNAME="+l.username, "GITOPS_GIT_PASSWORD="+l.password)
	s.setConfig(
		"credential.helper=", // or the user's helpers would be told to store the password
		"credential."+remote.server()+".helper="+environmentHelper,
	)
	// The client follows redirects itself, so that each server gets its own credentials.
	// Left to it, curl before 7.83 keeps a password across a change of port or scheme.
	s.setHTTPConfig("followRedirects=false")
	return nil
}

// setHTTPConfig also outranks what the user has set for this URL, as git prefers the closest match.
func (s *session) setHTTPConfig(setting string) {
	s.setConfig("http."+setting, "http."+strings.ReplaceAll(s.url, "=", "%3D")+"."+setting)
}

func (s *session) useTLSTrust(t trust) error {
	// The environment outranks every configuration file, so these are set there.
	switch {
	case t.insecure:
		s.setEnv("GIT_SSL_NO_VERIFY=1")
	case t.caCertificate != "":
		if !strings.Contains(t.caCertificate, "-----BEGIN ") {
			return hint.With(errors.New("the trusted certificate is not in PEM form"),
				"Set `ca_certificate` to the certificate's text, not its path: use file().")
		}
		path, err := s.file(t.caCertificate)
		if err != nil {
			return err
		}
		s.setEnv("GIT_SSL_CAINFO="+path, "GIT_SSL_CAPATH", "GIT_SSL_NO_VERIFY")
		s.setHTTPConfig("sslVerify=true")
		s.setHTTPConfig("schannelUseSSLCAInfo=true")
	}
	return nil
}

// redirectTarget asks again to learn which repository the server redirects to, which git
// tells only in its trace. A redirect to anything else, such as a sign-in page, has no target.
func (s *session) redirectTarget(ctx context.Context) (address, bool) {
	traced := *s
	traced.setEnv("GIT_TRACE_CURL=1", "GIT_TRACE_CURL_NO_DATA=1")
	_, err := traced.run(ctx, outsideRepositories(), "ls-remote", "--", s.url, "HEAD")
	var failed *gitError
	if !errors.As(err, &failed) {
		return address{}, false
	}
	location := tracedLocation.FindStringSubmatch(failed.stderr)
	asked, err := url.Parse(strings.TrimSuffix(s.url, "/") + "/info/refs")
	if location == nil || err != nil {
		return address{}, false
	}
	moved, err := asked.Parse(location[1])
	if err != nil {
		return address{}, false
	}
	moved.RawQuery = ""
	repoURL, isRepository := strings.CutSuffix(moved.String(), "/info/refs")
	target, err := parseRemote(repoURL)
	return target, isRepository && err == nil && target.isHTTP()
}
