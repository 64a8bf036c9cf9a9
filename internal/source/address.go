package source

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	schemeHTTPS = "https"
	schemeHTTP  = "http"
	schemeSSH   = "ssh"
	schemeFile  = "file"

	urlHint = "Write `repo_url` as https://host/org/repo, git@host:org/repo, " +
		"ssh://git@host/org/repo or file:///path/to/repo."
)

var (
	defaultPorts = map[string]string{schemeHTTPS: "443", schemeHTTP: "80", schemeSSH: "22"}
	shortSSHForm = regexp.MustCompile(`^(?:([^/:]+)@)?(\[[^\]]+\]|[^/:@]+)(?:([:/])(.*))?$`)
	validHost    = regexp.MustCompile(`^([\pL\pN_][\pL\pN_.-]*|\[[0-9a-f:.]+\])$`)

	errMalformed = errors.New("it is not a valid URL")
)

// address is a parsed repository URL.
type address struct {
	written        string // may hold secrets
	scheme         string
	user, password string
	host           string // lower case; an IPv6 address keeps its brackets
	port           string // empty for the scheme's default
	path           string
	// prefix+rawPath is what git is given. It holds no secret.
	prefix, rawPath string
}

// String returns the URL in a form that is safe to show.
func (a address) String() string { return Redact(a.written) }

func (a address) gitURL() string { return a.prefix + a.rawPath }

func (a address) isHTTP() bool { return a.scheme == schemeHTTPS || a.scheme == schemeHTTP }

func (a address) hasSupportedScheme() bool {
	return a.isHTTP() || a.scheme == schemeSSH || a.scheme == schemeFile
}

// hasOptionLikePart reports whether git or ssh could take a part of the address for an option.
func (a address) hasOptionLikePart() bool {
	if strings.HasPrefix(a.host, "-") {
		return true
	}
	return a.scheme == schemeSSH && (strings.HasPrefix(a.user, "-") || strings.HasPrefix(a.path, "-"))
}

func (a address) hostPort() string {
	if a.port == "" {
		return a.host
	}
	return a.host + ":" + a.port
}

func (a address) server() string { return a.scheme + "://" + a.hostPort() }

func (a address) canonical() string {
	if a.isHTTP() || a.scheme == schemeSSH {
		return "https://" + a.hostPort() + repositoryPath(a.path)
	}
	return a.server() + repositoryPath(a.path)
}

// storeKey tells repositories apart more finely than canonical: on disk, x and x.git
// may both exist, and what plain HTTP said must not stand in for a verified answer.
func (a address) storeKey() string {
	switch a.scheme {
	case schemeFile:
		return a.server() + path.Clean("/"+a.path)
	case schemeHTTP:
		return a.server() + repositoryPath(a.path)
	default:
		return a.canonical()
	}
}

// parseRemote parses a URL that git is to fetch from.
func parseRemote(repoURL string) (address, error) {
	if IsDirectory(repoURL) && !strings.HasPrefix(repoURL, "-") {
		err := fmt.Errorf("%s is a plain directory, which has no revisions", repoURL)
		if looksLikeHost(repoURL) {
			return address{}, hint.With(err, missingSchemeHint, repoURL)
		}
		return address{}, hint.With(err,
			"To read it as a git repository, set `repo_url` to file:// followed by its absolute path.")
	}
	a, err := parseAddress(repoURL)
	if err == nil && !a.hasSupportedScheme() {
		err = fmt.Errorf("the %s transport is not supported", a.scheme)
	}
	if err != nil {
		return address{}, hint.With(fmt.Errorf("cannot use %q as a git repository: %w", Redact(repoURL), err), urlHint)
	}
	return a, nil
}

// parseAddress's errors never quote the URL, which may hold a secret.
func parseAddress(written string) (a address, err error) {
	switch scheme := schemeOf(written); {
	case strings.HasPrefix(written, "-"):
		return a, errors.New("it looks like a command-line option")
	case strings.ContainsFunc(written, unicode.IsControl) || IsDirectory(written):
		return a, errMalformed
	case scheme == schemeFile:
		return parseFileURL(written)
	case strings.ContainsAny(written, "?#"):
		return a, hint.With(errors.New("it has a query or a fragment"),
			"Remove it from `repo_url`. "+
				"Name the revision in `target_revision`, "+
				"and give a token as `password` in the provider's `repositories`.")
	case scheme == "":
		a, err = parseShortSSH(written)
	default:
		a, err = parseURL(written, scheme)
	}
	switch {
	case err != nil:
		return a, err
	case a.hasOptionLikePart():
		return a, errors.New("a part of it looks like a command-line option")
	case !validHost.MatchString(a.host):
		return a, errMalformed
	}
	return a, nil
}

func parseFileURL(written string) (address, error) {
	p := strings.TrimPrefix(written[len("file://"):], "localhost")
	if !strings.HasPrefix(p, "/") && !drivePrefix.MatchString(p) {
		// Git would drop the first element as a host name, and read another directory.
		return address{}, hint.With(errors.New("its path is not absolute"),
			"Write `repo_url` as \"file://${abspath(...)}\", or leave out file:// to read the directory as it is on disk.")
	}
	return address{written: written, scheme: schemeFile, path: p, prefix: "file://", rawPath: p}, nil
}

func parseShortSSH(written string) (address, error) {
	parts := shortSSHForm.FindStringSubmatch(written)
	if parts == nil || bareUserInfo.MatchString(written) {
		return address{}, errMalformed
	}
	user, host, separator, p := parts[1], parts[2], parts[3], parts[4]
	if strings.HasPrefix(p, ":") {
		return address{}, fmt.Errorf("the %s transport is not supported", host)
	}
	a := address{
		written: written, scheme: schemeSSH, user: user, host: strings.ToLower(host), path: p,
		prefix: host + ":", rawPath: p,
	}
	if user != "" {
		a.prefix = user + "@" + a.prefix
	}
	if separator != ":" {
		// Git would take git@host/org/repo for a local path; Argo CD reads it as SSH.
		a.prefix = "ssh://" + strings.TrimSuffix(a.prefix, ":")
		a.rawPath = "/" + p
		if _, err := parseURL(a.gitURL(), schemeSSH); err != nil {
			return address{}, err
		}
	}
	return a, nil
}

func parseURL(written, scheme string) (address, error) {
	u, err := url.Parse(written)
	if err != nil {
		return address{}, errMalformed
	}
	a := address{written: written, scheme: scheme, user: u.User.Username(), path: u.Path, rawPath: u.EscapedPath()}
	a.password, _ = u.User.Password()
	a.host = strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port()))
	if u.Port() != defaultPorts[scheme] {
		a.port = u.Port()
	}
	a.prefix = scheme + "://" + u.Host
	if scheme == schemeSSH && a.user != "" {
		a.prefix = "ssh://" + url.User(a.user).String() + "@" + u.Host
	}
	return a, nil
}

// withPath returns the address of another repository on the same server, reached as the same user.
func (a address) withPath(rawPath string) (address, error) {
	prefix := a.prefix
	if a.isHTTP() && a.user+a.password != "" {
		prefix = strings.Replace(prefix, "://", "://"+url.UserPassword(a.user, a.password).String()+"@", 1)
	}
	return parseRemote(prefix + rawPath)
}
