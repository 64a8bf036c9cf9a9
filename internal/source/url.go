package source

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	schemePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+)://`)
	// helperPrefix is the git:: of Terraform's and Kustomize's URLs, or another of git's remote helpers.
	helperPrefix = regexp.MustCompile(`^(\w+::)\w[\w+.-]+://`)
	drivePrefix  = regexp.MustCompile(`^[A-Za-z]:([/\\]|$)`)
	// bareUserInfo is user:password@ before a host, in a URL that lacks its scheme.
	bareUserInfo = regexp.MustCompile(`^[^/@:]*:[^/]*@([^/@:]+[/:].*)$`)
)

// IsDirectory reports whether repoURL is a path on this machine, as opposed to a URL
// or one of SSH's short forms. It does not look at the disk.
func IsDirectory(repoURL string) bool {
	if repoURL == "" {
		return false
	}
	if drivePrefix.MatchString(repoURL) || repoURL[0] == '.' {
		return true
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(repoURL, `\`, "/"), "/")
	return !strings.Contains(first, ":") && strings.Index(first, "@") <= 0
}

// IsLocal reports whether repoURL is a directory or a file:// URL.
func IsLocal(repoURL string) bool {
	return IsDirectory(repoURL) || schemeOf(repoURL) == schemeFile
}

// Canonical returns one spelling for all the URLs of a repository. The result is for
// comparing, not for fetching.
func Canonical(repoURL string) string {
	if IsDirectory(repoURL) {
		return filepath.ToSlash(filepath.Clean(repoURL))
	}
	a, err := parseAddress(Redact(repoURL))
	if err != nil {
		return Redact(repoURL)
	}
	return a.canonical()
}

// Redact returns repoURL without its password, token and query.
func Redact(repoURL string) string {
	if IsLocal(repoURL) {
		return repoURL
	}
	if helper := helperPrefix.FindStringSubmatch(repoURL); helper != nil {
		return helper[1] + Redact(repoURL[len(helper[1]):])
	}
	prefix := schemePrefix.FindString(repoURL)
	if prefix == "" {
		redacted, _, _ := strings.Cut(bareUserInfo.ReplaceAllString(repoURL, "$1"), "?")
		return redacted
	}

	rest := repoURL[len(prefix):]
	authority := rest
	// In a URL that does not parse, an unescaped password may hold any delimiter.
	if _, err := url.Parse(repoURL); err == nil {
		if end := strings.IndexAny(rest, "/?#"); end >= 0 {
			authority = rest[:end]
		}
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		// Over HTTP a lone user name is often a token; over SSH it never is.
		user, _, _ := strings.Cut(rest[:at], ":")
		if schemeOf(repoURL) == schemeSSH || rest[:at] == "git" {
			prefix += user + "@"
		}
		rest = rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return prefix + rest
}

func schemeOf(repoURL string) string {
	scheme := strings.ToLower(strings.TrimSuffix(schemePrefix.FindString(repoURL), "://"))
	if scheme == "git+ssh" || scheme == "ssh+git" {
		return schemeSSH
	}
	return scheme
}

// repositoryPath gives the spellings of a path one form: "/org/repo", or "" for the root.
func repositoryPath(p string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Clean("/"+p), ".git"), "/")
}

// WithScheme returns git's short form of an SSH address as an ssh:// URL, and any other as it is.
func WithScheme(repoURL string) string {
	a, err := parseRemote(repoURL)
	if err != nil || strings.Contains(repoURL, "://") {
		return repoURL
	}
	long := url.URL{
		Scheme: schemeSSH,
		User:   url.User(cmp.Or(a.user, "git")),
		Host:   a.host,
		Path:   "/" + strings.TrimPrefix(a.rawPath, "/"),
	}
	return long.String()
}

// HasSecret reports whether repoURL may hold a password or a token. A lone user name often is a token,
// but not in the URLs that Azure DevOps gives out, where it repeats the organization.
func HasSecret(repoURL string) bool {
	a, err := parseAddress(repoURL)
	if err != nil || a.password != "" || !a.isHTTP() {
		return Redact(repoURL) != repoURL
	}
	organization, isAzure := strings.CutSuffix(a.host, ".visualstudio.com")
	if a.host == "dev.azure.com" {
		organization, _, isAzure = strings.Cut(strings.TrimPrefix(a.path, "/"), "/")
	}
	namesOrganization := isAzure && strings.EqualFold(a.user, organization)
	return Redact(repoURL) != repoURL && !namesOrganization
}
