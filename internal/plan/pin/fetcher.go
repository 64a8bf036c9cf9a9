package pin

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Fetcher gives one render its repositories, charts and artifacts, at pinned revisions and after overrides.
type Fetcher struct {
	outside Outside
	scope   Scope
	pinner  *Pinner
	local   localSources

	lock      sync.Mutex
	revisions map[string]string
	// previews are by their description.
	previews map[string]Override
	// staleDigests is a set of sentences.
	staleDigests map[string]bool
}

var (
	_ render.Fetcher = (*Fetcher)(nil)
	_ render.Charts  = (*Fetcher)(nil)
)

// NewFetcher returns a Fetcher that has fetched nothing yet.
func NewFetcher(outside Outside, scope Scope, pinner *Pinner) *Fetcher {
	if outside.Command == nil {
		// Under Terraform, the root and the overrides are the user's own configuration.
		outside.Sources.AllowAskPass(RepositoriesOf(scope.Root)...)
		for _, override := range outside.Overrides {
			outside.Sources.AllowAskPass(override.URL)
		}
	}
	return &Fetcher{
		outside: outside, scope: scope, pinner: pinner, local: outside.Command.localSources(scope.Root),
		revisions: map[string]string{}, previews: map[string]Override{}, staleDigests: map[string]bool{},
	}
}

// Revisions returns the revision of each source that was fetched, by "<repo_url>@<target_revision>".
func (f *Fetcher) Revisions() map[string]string {
	f.lock.Lock()
	defer f.lock.Unlock()
	return maps.Clone(f.revisions)
}

// Previews returns the overrides that gave the render other content than its sources name.
func (f *Fetcher) Previews() []Override {
	f.lock.Lock()
	defer f.lock.Unlock()
	return slices.SortedFunc(maps.Values(f.previews), func(a, b Override) int {
		return strings.Compare(a.String(), b.String())
	})
}

var fullCommit = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)

// Fetch returns the files of a git repository or of a directory.
func (f *Fetcher) Fetch(ctx context.Context, repoURL, targetRevision string) (render.Snapshot, error) {
	name := source.Redact(repoURL) + "@" + cmp.Or(targetRevision, "HEAD")
	override := overrideFor(f.outside.Overrides, repoURL, targetRevision)
	if err := f.checkLocal(repoURL, override); err != nil {
		return render.Snapshot{}, err
	}
	f.notePreview(override)
	repoURL = cmp.Or(override.Path, override.URL, repoURL)
	if override.Path != "" || source.IsDirectory(repoURL) {
		files, err := source.OpenDirectory(repoURL)
		return render.Snapshot{FS: files}, err
	}
	commit, err := f.commit(ctx, repoURL, cmp.Or(override.Revision, targetRevision))
	if err != nil && override.Revision != "" && override.URL == "" {
		// The next step of such an error speaks of target_revision. The commands' overrides have a URL.
		return render.Snapshot{}, fmt.Errorf("source_overrides has `revision` in place of `target_revision`: %w", err)
	}
	if err != nil {
		return render.Snapshot{}, err
	}
	f.noteRevision(name, commit)
	files, err := f.outside.Sources.OpenAllowing(ctx, repoURL, commit, f.allowsSubmodule)
	return render.Snapshot{FS: files, Revision: commit}, err
}

func (f *Fetcher) commit(ctx context.Context, repoURL, targetRevision string) (commit string, err error) {
	key := source.Canonical(repoURL) + "@" + cmp.Or(targetRevision, "HEAD")
	commit = f.pinner.given.Commits[key]
	if commit == "" {
		if commit, err = f.outside.Sources.Resolve(ctx, repoURL, targetRevision); err != nil {
			return "", err
		}
	}
	if fullCommit.MatchString(targetRevision) {
		// A commit cannot move, and needs no pin.
		return commit, nil
	}
	return f.pinner.useCommit(key, commit), nil
}

// checkLocal refuses a source on this machine that neither the configuration nor an override names.
func (f *Fetcher) checkLocal(repoURL string, override Override) error {
	isRedirected := override.Path != "" || override.URL != ""
	isNamedByOverride := override.RepoURL != "" && (isRedirected || !turnsBack(repoURL))
	if isNamedByOverride || f.local.allows(repoURL) {
		return nil
	}
	return hint.With(fmt.Errorf("%s is on this machine, and the configuration does not name it", repoURL),
		"Rendered content may not choose what is read from disk. "+
			"Give it the repository's URL or, to allow this one, an entry in source_overrides.")
}

// allowsSubmodule is checkLocal for a submodule, which an override can allow and cannot redirect.
func (f *Fetcher) allowsSubmodule(repoURL string) bool {
	isNamedByOverride := overrideFor(f.outside.Overrides, repoURL, "").RepoURL != "" && !turnsBack(repoURL)
	return isNamedByOverride || f.local.allows(repoURL)
}

// SameRepository reports whether two URLs are spellings of one repository.
func (f *Fetcher) SameRepository(a, b string) bool { return sameRepository(a, b) }

// RefName returns the full name of a branch or a tag, or "" for any other revision.
func (f *Fetcher) RefName(ctx context.Context, repoURL, targetRevision string) (string, error) {
	return Ask(ctx, f.pinner, refQuestion+source.Canonical(repoURL)+"@"+targetRevision, func() (string, error) {
		mirror := overrideFor(f.outside.Overrides, repoURL, targetRevision).URL
		return f.outside.Sources.RefName(ctx, cmp.Or(mirror, repoURL), targetRevision)
	})
}

// Chart returns a chart, pinned by its digest.
func (f *Fetcher) Chart(ctx context.Context, repoURL, name, version string) (render.Chart, error) {
	revisionName := strings.TrimSuffix(source.Redact(repoURL), "/") + "/" + name + "@" + cmp.Or(version, "*")
	ctx = withLoginScope(ctx, f.scope)
	repoURL = chartMirror(f.outside.Overrides, repoURL, version)
	question := chartQuestion + source.Redact(repoURL) + " " + name + "@" + version
	pinned, err := Ask(ctx, f.pinner, question, func() (chart.Pin, error) {
		return f.outside.Charts.Resolve(ctx, repoURL, name, version)
	})
	if err != nil {
		return render.Chart{}, err
	}
	f.noteRevision(revisionName, pinned.Version)
	f.noteStaleDigest("the chart "+name+" in "+source.Redact(repoURL), pinned)
	archive, err := f.outside.Charts.Archive(ctx, repoURL, name, pinned)
	return render.Chart{Archive: archive, Version: pinned.Version}, err
}

// Artifact returns the files of an oci:// source, pinned by its digest.
func (f *Fetcher) Artifact(ctx context.Context, ociURL, targetRevision string) (render.Snapshot, error) {
	return f.artifact(ctx, f.outside.Charts, ociURL, targetRevision)
}

// artifactReader reads artifacts by the rules of Argo CD, or of Flux. Both pin the manifest's digest.
type artifactReader interface {
	ResolveArtifact(ctx context.Context, ociURL, revision string) (chart.Pin, error)
	OpenArtifact(ctx context.Context, ociURL string, pin chart.Pin) (fs.FS, error)
}

func (f *Fetcher) artifact(
	ctx context.Context, reader artifactReader, ociURL, targetRevision string,
) (render.Snapshot, error) {
	revisionName := source.Redact(ociURL) + "@" + cmp.Or(targetRevision, "latest")
	ctx = withLoginScope(ctx, f.scope)
	ociURL = chartMirror(f.outside.Overrides, ociURL, targetRevision)
	question := artifactQuestion + source.Redact(ociURL) + "@" + targetRevision
	pinned, err := Ask(ctx, f.pinner, question, func() (chart.Pin, error) {
		return reader.ResolveArtifact(ctx, ociURL, targetRevision)
	})
	if err != nil {
		return render.Snapshot{}, err
	}
	f.noteRevision(revisionName, pinned.Digest)
	files, err := reader.OpenArtifact(ctx, ociURL, pinned)
	return render.Snapshot{FS: files, Revision: pinned.Digest}, err
}

func (f *Fetcher) noteRevision(name, revision string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	// Terraform would normalise the key anyway.
	f.revisions[norm.NFC.String(name)] = revision
}

func (f *Fetcher) notePreview(override Override) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if _, isNoted := f.previews[override.String()]; override.isPreview() && !isNoted {
		f.previews[override.String()] = override
	}
	f.outside.Previews.Settle(override)
}
