package chart

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"oras.land/oras-go/v2/registry"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	schemeOCI = "oci"
	urlHint   = "Write the URL (`repo_url`, " +
		"or the `url` of a `gitops_helm_source`) as https://host/path for a Helm repository, " +
		"or oci://host/path for a registry."
)

// location is a repository, a registry, or something in one.
type location struct {
	url *url.URL // its user and query may be secrets
	// shown is the URL as it was written, without its user and query.
	shown string
	// loginURL is what logins are looked up by.
	loginURL string
	// selector, if it is not nil, chooses an artifact's layer as Flux does.
	selector *layerSelector
}

// ValidateURL reports whether repoURL can name a Helm repository or an OCI registry.
func ValidateURL(repoURL string) error {
	_, err := parseLocation(repoURL)
	return err
}

// Covers reports whether repoURL is prefixURL or lies under it, in any letter case.
func Covers(prefixURL, repoURL string) bool {
	prefix, prefixErr := parseLocation(prefixURL)
	repo, repoErr := parseLocation(repoURL)
	if prefixErr != nil || repoErr != nil {
		return false
	}
	isBelow := strings.HasPrefix(strings.ToLower(repo.path())+"/", strings.ToLower(prefix.path())+"/")
	return prefix.origin() == repo.origin() && isBelow
}

func parseLocation(written string) (location, error) {
	implied := ""
	if !strings.Contains(written, "://") {
		implied = schemeOCI + "://"
	}
	shown := strings.TrimPrefix(source.Redact(implied+written), implied)
	u, err := url.Parse(implied + written)
	if err != nil {
		err = errors.New("it is not a valid URL") // Go's own message quotes it
	} else {
		err = checkURL(u, implied != "")
	}
	if err != nil {
		// An unescaped password may hold any delimiter, and so pass for another part of the URL.
		if at := strings.LastIndex(shown, "@"); at > 0 {
			shown = "…" + shown[at:]
		}
		return location{}, hint.With(fmt.Errorf("cannot use %q as a chart repository: %w", shown, err), urlHint)
	}
	return location{url: u, shown: shown, loginURL: shown}, nil
}

func checkURL(u *url.URL, schemeless bool) error {
	host := u.Hostname()
	// Without a scheme, a first element such as "stable" is a name from `helm repo add`, or a directory.
	isBareWord := schemeless && host != "localhost" && !strings.ContainsAny(u.Host, ".:")
	switch {
	case u.Scheme != "https" && u.Scheme != "http" && u.Scheme != schemeOCI:
		return fmt.Errorf("the scheme %s is not supported", u.Scheme)
	case host == "" || host[0] == '.' || isBareWord:
		return errors.New("it names no host")
	case u.Fragment != "":
		return errors.New("it has a fragment")
	case u.Scheme != schemeOCI:
		return nil
	case u.RawQuery != "":
		return errors.New("a registry takes no query")
	case strings.ContainsAny(u.Path, ":@"):
		return hint.With(errors.New("it has a tag or a digest"),
			"Remove it from `repo_url`, and name it in `target_revision`.")
	}
	reference := location{url: u}.reference()
	if reference.Repository != "" && reference.ValidateRepository() != nil {
		return errors.New("a path in a registry has only lower-case letters, digits and separators")
	}
	return nil
}

func (l location) String() string { return l.shown }

func (l location) isOCI() bool { return l.url.Scheme == schemeOCI }

func (l location) origin() string { return web.Origin(l.url) }

// path has one spelling: "/a/b", or "" for the root.
func (l location) path() string { return strings.TrimSuffix(path.Clean("/"+l.url.Path), "/") }

// key is the same for all spellings of a repository.
func (l location) key() string { return l.origin() + l.path() + "?" + l.url.RawQuery }

// child returns a file or a chart in the repository, which the same logins and query open.
func (l location) child(name string) location {
	u := *l.url
	u.Path = strings.TrimRight(l.url.Path, "/") + "/" + name
	u.RawPath = strings.TrimRight(l.url.EscapedPath(), "/") + "/" + name
	return location{url: &u, shown: strings.TrimRight(l.shown, "/") + "/" + name, loginURL: l.loginURL}
}

// follow returns where a link in the repository's index leads. The repository's logins
// go along only on its own server.
func (l location) follow(link *url.URL) (location, error) {
	u := l.child("").url.ResolveReference(link)
	u.User = link.User
	u.Fragment = ""
	if web.Origin(u) != l.origin() {
		return parseLocation(u.String())
	}
	if u.User == nil {
		u.User = l.url.User
	}
	if u.RawQuery == "" && !link.IsAbs() {
		u.RawQuery = l.url.RawQuery
	}
	return location{url: u, shown: source.Redact(u.String()), loginURL: l.loginURL}, nil
}

func (l location) reference() registry.Reference {
	return registry.Reference{Registry: strings.ToLower(l.url.Host), Repository: strings.Trim(l.url.Path, "/")}
}
