package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

var (
	// remoteStart covers all that the library would hand to git, and other schemes.
	remoteStart = regexp.MustCompile(`^(git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)
	// remoteHost matches up to where the repository's path starts.
	remoteHost = regexp.MustCompile(`(?i)^(file://|(?:https?|ssh)://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])`)
)

// looksRemote lowers the case as the library does, which (?i) would not.
func looksRemote(entry string) bool {
	return remoteStart.MatchString(strings.ToLower(entry)) || isDownload(entry)
}

// isDownload reports whether the library would fetch entry over HTTP.
func isDownload(entry string) bool {
	lower := strings.ToLower(entry)
	return strings.HasPrefix(lower, "http:") || strings.HasPrefix(lower, "https:")
}

// isLocalOnly reports whether entry is a path that merely starts like a remote
// base, such as team@eu.
func (k *kustomization) isLocalOnly(entry string) bool {
	_, err := parseRemote(entry)
	return err != nil && !strings.Contains(entry, ":")
}

type remoteRepository struct{ url, revision string }

type remoteBase struct {
	remoteRepository
	dir string
}

// parseRemote reads the forms of URL that Kustomize takes for a directory in git.
func parseRemote(entry string) (remoteBase, error) {
	address, query, _ := strings.Cut(entry, "?")
	if strings.HasPrefix(strings.ToLower(address), "git::") {
		address = address[len("git::"):]
	}
	host := remoteHost.FindString(address)
	repositoryPath, dir := splitRepository(address[len(host):], strings.EqualFold(host, "file://"))
	if host == "" || repositoryPath == "" || strings.ContainsAny(entry, " \t\r\n") {
		return remoteBase{}, hint.With(errors.New("the entry is neither a local path nor a git URL"),
			"Write a remote base as https://host/org/repo//path?ref=v1, or git@host:org/repo//path?ref=v1.")
	}
	switch {
	case strings.Contains(host, "://"):
	case strings.Contains(host, "@"):
		// With a slash after the host, git would read a local path.
		host = host[:len(host)-1] + ":"
	default:
		host = "https://github.com/"
	}
	dir, err := repository.Join(".", dir)
	parameters, _ := url.ParseQuery(query)
	revision := cmp.Or(parameters.Get("ref"), parameters.Get("version"))
	return remoteBase{remoteRepository{host + repositoryPath, revision}, dir}, err
}

// splitRepository finds where the repository ends and a directory in it starts.
func splitRepository(address string, isLocal bool) (repositoryPath, dir string) {
	if project, rest, isAzure := strings.Cut(address, "_git/"); isAzure {
		name, dir, _ := strings.Cut(rest, "/")
		return project + "_git/" + name, dir
	}
	if repositoryPath, dir, found := strings.Cut(address, "//"); found {
		return repositoryPath, dir
	}
	if name, dir, found := strings.Cut(address+"/", ".git/"); found {
		return name + ".git", dir
	}
	if isLocal {
		return address, ""
	}
	segments := strings.SplitN(address, "/", 3)
	if len(segments) < 2 {
		return "", ""
	}
	return segments[0] + "/" + segments[1], strings.Join(segments[2:], "")
}

// namesOneFile guesses what the library finds out by trying a download first.
func namesOneFile(entry string) bool {
	address, _, _ := strings.Cut(strings.ToLower(entry), "?")
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(address)) ||
		strings.Contains(address, "://raw.githubusercontent.com/") || strings.Contains(address, "/releases/download/")
}

func (b *builder) includeRemote(ctx context.Context, k *kustomization, entry string) (string, error) {
	base, err := parseRemote(entry)
	if isDownload(entry) && (err != nil || namesOneFile(entry)) {
		return b.includeDownload(ctx, k, entry)
	}
	if err != nil {
		return "", err
	}
	isLocal := strings.HasPrefix(strings.ToLower(base.url), "file://")
	if isLocal && (k.mount.remote || !b.options.Remotes.IsSource(base.url)) {
		return "", hint.With(fmt.Errorf("%s is on this machine, where a kustomization may read only the "+
			"application's own sources", base.url),
			"Name the base by its https or ssh URL, or by a relative path within the repository.")
	}
	m, err := b.fetch(ctx, base.remoteRepository)
	if err != nil {
		if local, isFile := b.includeIfManifests(ctx, k, entry); isFile {
			return local, nil
		}
		return "", fmt.Errorf("remote base: %w", err)
	}
	dir, err := m.files.Resolve(base.dir)
	if err == nil {
		err = m.files.RequireDirectory(dir)
	}
	if err != nil {
		return "", hint.With(err, "Name a directory that the repository has at that ref.")
	}
	included, err := b.includeDirectory(ctx, k, m, dir)
	if err != nil {
		return "", err
	}
	return k.entryFor(included.workspaceDir()), nil
}

func (b *builder) fetch(ctx context.Context, remote remoteRepository) (*mount, error) {
	if m, found := b.fetched[remote]; found {
		return m, nil
	}
	files, err := b.options.Remotes.Fetch(ctx, remote.url, remote.revision)
	if err != nil {
		return nil, err
	}
	prefix := repository.DisplayURL(remote.url) + "@" + cmp.Or(remote.revision, "HEAD") + "//"
	b.fetched[remote] = b.workspace.mount(repository.Files{FS: files, Prefix: prefix, Reading: b.reading}, true)
	return b.fetched[remote], nil
}
