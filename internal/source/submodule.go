package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const gitmodules = ".gitmodules"

// submodule is a section of .gitmodules.
type submodule struct {
	path, url string
	skipped   bool // update = none
}

// submoduleRoot returns the top directory of the commit that link names.
func (s *Store) submoduleRoot(ctx context.Context, link node, allowsLocal func(string) bool) (node, error) {
	parent := link.origin
	// Where git would check nothing out, it leaves an empty directory.
	empty := node{&entry{mode: link.mode}, parent}
	if parent.tree.root.children[gitmodules] == nil {
		return empty, nil
	}
	modules, err := parent.submodules(ctx)
	if err != nil {
		return node{}, err
	}
	module := modules[link.path]
	if module.skipped {
		return empty, nil
	}

	var root node
	remote, err := submoduleAddress(s.parentFor(parent.remote, module.url), module.url)
	if err == nil && !mayRead(remote, allowsLocal) {
		// A checkout of a pull request is on this machine too, and its author wrote the URL.
		err = hint.With(fmt.Errorf("%s is on this machine, and the configuration does not name it", remote),
			"Give the submodule an HTTPS or SSH URL in %s or, to allow this one, an entry in source_overrides.", gitmodules)
	}
	if err == nil {
		root, err = s.root(ctx, remote, link.id)
	}
	if errors.Is(err, ErrCommitGone) {
		// Planning again would not help: the parent still names that commit.
		err = hint.With(fmt.Errorf("cannot read %s at %s: %w", remote, link.id, ErrCommitGone),
			"The commit was never pushed, or was lost to a force push. Push it or update the submodule, then plan again.")
	}
	if err != nil {
		return node{}, fmt.Errorf("submodule %s of %s: %w", link.path, parent.remote, err)
	}
	return root, nil
}

func mayRead(remote address, allowsLocal func(string) bool) bool {
	if remote.scheme != schemeFile {
		return true
	}
	return allowsLocal != nil && allowsLocal(remote.written)
}

// SetUpstream makes the relative URLs of a clone's submodules start from its remote, as git has them.
// A URL that cannot be fetched from is passed over.
func (s *Store) SetUpstream(cloneURL, remoteURL string) {
	clone, cloneErr := parseRemote(cloneURL)
	if remote, err := parseRemote(remoteURL); err == nil && cloneErr == nil {
		s.upstreams.Store(clone.storeKey(), remote)
	}
}

func (s *Store) parentFor(parent address, url string) address {
	if upstream, found := s.upstreams.Load(parent.storeKey()); found && isRelative(url) {
		return upstream.(address)
	}
	return parent
}

func isRelative(url string) bool {
	return strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../")
}

// submodules returns the commit's submodules by path.
func (o *origin) submodules(ctx context.Context) (map[string]submodule, error) {
	return o.tree.submodules.get(ctx, o.remote, func() (map[string]submodule, error) {
		// Reading the file first repairs the cache if need be, so that a failure below is the file's own.
		file := node{o.tree.root.children[gitmodules], o}
		if file.mode.IsRegular() {
			if _, err := file.content(); err != nil {
				return nil, err
			}
		}
		settings, err := o.repo.cache.git(ctx, "config", "--no-includes", "--blob", file.id, "--list", "-z")
		if err != nil {
			return nil, hint.With(fmt.Errorf("cannot read %s of %s: %w", gitmodules, o.remote, err),
				"Correct the file in the repository.")
		}
		return parseSubmodules(string(settings)), nil
	})
}

// parseSubmodules reads records of the form "submodule.<name>.<key>\n<value>".
func parseSubmodules(settings string) map[string]submodule {
	byName, byPath := map[string]submodule{}, map[string]submodule{}
	var names []string
	for record := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(record, "\n")
		if !strings.HasPrefix(key, "submodule.") {
			continue
		}
		dot := strings.LastIndex(key, ".")
		name := key[:dot]
		module := byName[name]
		switch key[dot+1:] {
		case "path":
			module.path = path.Clean(value)
			names = append(names, name)
		case "url":
			module.url = value
		case "update":
			module.skipped = value == "none"
		}
		byName[name] = module
	}
	for _, name := range names {
		byPath[byName[name].path] = byName[name]
	}
	return byPath
}

func submoduleAddress(parent address, url string) (address, error) {
	const nextStep = "Give the submodule an HTTPS, SSH or relative URL in " + gitmodules + "."
	switch {
	case url == "":
		return address{}, hint.With(errors.New("it has no URL"), nextStep)
	case isRelative(url):
		joined := path.Join(strings.TrimPrefix(parent.rawPath, "/"), url)
		if joined == ".." || strings.HasPrefix(joined, "../") {
			return address{}, hint.With(fmt.Errorf("its URL %s leads above the server's root", url), nextStep)
		}
		if strings.HasPrefix(parent.rawPath, "/") || parent.isHTTP() {
			joined = "/" + joined
		}
		return parent.withPath(joined)
	case IsLocal(url) && parent.scheme != schemeFile:
		// Whoever can push to the remote could otherwise read any repository on this machine.
		return address{}, hint.With(fmt.Errorf("a remote repository may not name the local path %s", url), nextStep)
	case path.IsAbs(url) || drivePrefix.MatchString(url):
		return parseRemote("file://" + url)
	default:
		return parseRemote(url)
	}
}
