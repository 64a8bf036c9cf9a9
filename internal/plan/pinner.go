package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"
	"golang.org/x/text/unicode/norm"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// pinner is the environment of one render. It answers from the given pins, or else
// from the outside, and notes the answers as the next pins.
type pinner struct {
	run   *Run
	input Input
	given Memory
	local localSources

	asking singleflight.Group

	// vault is nil in the shown render.
	vault   *vault
	secrecy secrecy

	recordOnce sync.Once
	stored     *record.Record
	recordErr  error

	lock      sync.Mutex
	used      Pins
	revisions map[string]string
	previews  []Override
}

func newPinner(run *Run, input Input, given Memory) *pinner {
	return &pinner{run: run, input: input, given: given, local: run.Command.localSources(input.Root), used: newPins(), revisions: map[string]string{}}
}

var fullCommit = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)

func (p *pinner) Fetch(ctx context.Context, repoURL, targetRevision string) (render.Snapshot, error) {
	name := source.Redact(repoURL) + "@" + cmp.Or(targetRevision, "HEAD")
	override, err := p.redirect(repoURL, targetRevision)
	if err != nil {
		return render.Snapshot{}, err
	}
	repoURL, targetRevision = cmp.Or(override.Path, override.URL, repoURL), cmp.Or(override.Revision, targetRevision)
	if override.Path != "" || source.IsDirectory(repoURL) {
		files, err := source.OpenDirectory(repoURL)
		return render.Snapshot{FS: files}, err
	}
	key := source.Canonical(repoURL) + "@" + cmp.Or(targetRevision, "HEAD")
	commit := p.given.Pins.Commits[key]
	if commit == "" {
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
	p.lock.Unlock()
	p.noteRevision(name, commit)
	files, err := p.run.Sources.OpenAllowing(ctx, repoURL, commit, p.allowsSubmodule)
	return render.Snapshot{FS: files, Revision: commit}, err
}

func (p *pinner) noteRevision(name, revision string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	// Terraform would normalise the key anyway.
	p.revisions[norm.NFC.String(name)] = revision
}

// redirect returns the override for a source, and refuses a local one that the configuration does not name.
func (p *pinner) redirect(repoURL, targetRevision string) (Override, error) {
	override := overrideFor(p.run.Overrides, repoURL, targetRevision)
	if (override.RepoURL == "" || override.Path+override.URL == "" && turnsBack(repoURL)) && !p.local.allows(repoURL) {
		return override, hint.With(fmt.Errorf("%s is on this machine, and the configuration does not name it", repoURL),
			"Rendered content may not choose what is read from disk. Give it the repository's URL or, to allow this one, an entry in source_overrides.")
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if override.isPreview() && !slices.ContainsFunc(p.previews, func(seen Override) bool { return seen.String() == override.String() }) {
		p.previews = append(p.previews, override)
	}
	return override, nil
}

func (p *pinner) SameRepository(a, b string) bool { return sameRepository(a, b) }

func (p *pinner) Capabilities(ctx context.Context, name string) (render.Capabilities, error) {
	capabilities, pinned := p.given.Pins.Capabilities[name]
	if !pinned && !p.input.Offline && (p.input.Root.Engine != spec.ArgoCD || p.run.Clusters.Reaches(ctx, name)) {
		client, err := p.run.Clusters.Client(ctx, name)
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

func (p *pinner) Pinned(ctx context.Context, key string, ask func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	_, err, _ := p.asking.Do(key, func() (_ any, err error) {
		answer := p.answer(key)
		if answer == nil {
			answer = p.given.Pins.Answers[key]
		}
		if answer == nil {
			if answer, err = ask(ctx); err != nil {
				return nil, err
			}
		}
		p.lock.Lock()
		defer p.lock.Unlock()
		p.used.Answers[key] = answer
		return nil, nil
	})
	return p.answer(key), err
}

func (p *pinner) answer(key string) json.RawMessage {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.used.Answers[key]
}

// pinned is Pinned for a typed answer.
func pinned[T any](ctx context.Context, p *pinner, key string, ask func() (T, error)) (answer T, err error) {
	text, err := p.Pinned(ctx, key, func(context.Context) (json.RawMessage, error) {
		fresh, err := ask()
		if err != nil {
			return nil, err
		}
		return json.Marshal(fresh)
	})
	if err == nil {
		err = kubejson.Unmarshal(text, &answer)
	}
	return answer, err
}

func (p *pinner) Applied(path string) map[string]any {
	shown := p.given.Applications[path].Manifest
	if shown != nil && p.vault != nil && p.vault.Applications[record.UnderRoot(path, "")] != nil {
		return p.vault.Applications[record.UnderRoot(path, "")]
	}
	return shown
}
