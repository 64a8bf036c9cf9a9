package plan

import (
	"cmp"
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// Pins hold still whatever could move between a plan and its apply.
type Pins struct {
	// Commits are by "<canonical repository>@<target revision>".
	Commits map[string]string `json:"commits,omitempty"`
	// Capabilities are by cluster.
	Capabilities map[string]cluster.Capabilities `json:"capabilities,omitempty"`
}

// covers reports whether p has every commit of other.
func (p Pins) covers(other Pins) bool {
	for key := range other.Commits {
		if p.Commits[key] == "" {
			return false
		}
	}
	return true
}

// agreesWith reports whether the two are equal on all that both pin.
func (p Pins) agreesWith(other Pins) bool {
	return agree(p.Commits, other.Commits) && agree(p.Capabilities, other.Capabilities)
}

func agree[V any](a, b map[string]V) bool {
	for key, value := range a {
		if other, both := b[key]; both && !reflect.DeepEqual(value, other) {
			return false
		}
	}
	return true
}

// pinner answers a render's questions from the given pins, or else from the
// outside, and notes the answers as the next pins.
type pinner struct {
	run   *Run
	input Input
	given Pins

	lock      sync.Mutex
	used      Pins
	revisions map[string]string
}

func newPinner(run *Run, input Input, given Pins) *pinner {
	return &pinner{
		run: run, input: input, given: given,
		used:      Pins{Commits: map[string]string{}, Capabilities: map[string]cluster.Capabilities{}},
		revisions: map[string]string{},
	}
}

var fullCommit = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)

func (p *pinner) Fetch(ctx context.Context, repoURL, targetRevision string) (render.Snapshot, error) {
	if source.IsDirectory(repoURL) {
		files, err := source.OpenDirectory(repoURL)
		return render.Snapshot{FS: files}, err
	}
	suffix := "@" + cmp.Or(targetRevision, "HEAD")
	key := source.Canonical(repoURL) + suffix
	commit := p.given.Commits[key]
	if commit == "" {
		var err error
		if commit, err = p.run.Sources.Resolve(ctx, repoURL, targetRevision); err != nil {
			return render.Snapshot{}, err
		}
	}
	p.lock.Lock()
	if !fullCommit.MatchString(targetRevision) {
		// Two spellings of one repository get one commit, even if it moves between their listings.
		commit = cmp.Or(p.used.Commits[key], commit)
		p.used.Commits[key] = commit
	}
	p.revisions[norm.NFC.String(source.Redact(repoURL)+suffix)] = commit
	p.lock.Unlock()
	files, err := p.run.Sources.Open(ctx, repoURL, commit)
	return render.Snapshot{FS: files, Revision: commit}, err
}

func (p *pinner) SameRepository(a, b string) bool { return source.Canonical(a) == source.Canonical(b) }

func (p *pinner) Capabilities(ctx context.Context, name string) (render.Capabilities, error) {
	capabilities, pinned := p.given.Capabilities[name]
	if !pinned {
		client, err := p.run.Clusters.Client(name)
		if err != nil {
			return render.Capabilities{}, err
		}
		if capabilities, err = client.Capabilities(ctx); err != nil {
			return render.Capabilities{}, err
		}
	}
	p.lock.Lock()
	p.used.Capabilities[name] = capabilities
	p.lock.Unlock()
	version := capabilities.KubeVersion
	if p.input.KubeVersion != "" {
		version = "v" + strings.TrimPrefix(p.input.KubeVersion, "v")
	}
	return render.Capabilities{KubeVersion: version, APIVersions: slices.Concat(capabilities.APIVersions, p.input.APIVersions)}, nil
}
