package flux

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// sourceSpec has the fields that are used of Flux's three kinds of source.
type sourceSpec struct {
	URL               string     `json:"url"`
	Type              string     `json:"type,omitempty"`
	Interval          string     `json:"interval"`
	Timeout           string     `json:"timeout,omitempty"`
	Provider          string     `json:"provider,omitempty"`
	Ref               sourceRef  `json:"ref,omitzero"`
	Ignore            string     `json:"ignore,omitempty"`
	RecurseSubmodules bool       `json:"recurseSubmodules,omitempty"`
	SecretRef         *reference `json:"secretRef,omitempty"`
	CertSecretRef     *reference `json:"certSecretRef,omitempty"`
	Insecure          bool       `json:"insecure,omitempty"`
	LayerSelector     *layer     `json:"layerSelector,omitempty"`
}

type sourceRef struct {
	Commit string `json:"commit,omitempty"`
	Name   string `json:"name,omitempty"`
	Branch string `json:"branch,omitempty"`
	Tag    string `json:"tag,omitempty"`
	Semver string `json:"semver,omitempty"`
	Digest string `json:"digest,omitempty"`
}

type layer struct {
	Operation string `json:"operation"`
}

// NewHelmRepository returns a HelmRepository for a URL at or below that of a repository Secret.
func NewHelmRepository(r spec.Repository, name, url, interval string) map[string]any {
	fields := sourceSpec{URL: url, Interval: cmp.Or(interval, defaultInterval)}
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		fields.Type = "oci"
		fields.URL = spec.OCIScheme + strings.TrimPrefix(url, spec.OCIScheme)
		fields.Insecure = r.PlainHTTP
	}
	fields.useSecretOf(r)
	return newManifest(spec.HelmRepository, name, fields)
}

// useSecretOf refers to a repository's Secret for the login and for the authority, where it has them.
func (f *sourceSpec) useSecretOf(r spec.Repository) {
	if r.HasLogin {
		f.SecretRef = &reference{Name: r.Secret}
	}
	if r.HasCA {
		f.CertSecretRef = &reference{Name: r.Secret}
	}
}

// repository returns the Secret with the longest URL that covers the source's, or the zero Repository.
func (s fluxSource) repository(covers func(prefix, url string) bool) (best spec.Repository) {
	for _, candidate := range s.repositories {
		if covers(candidate.URL, s.Source.RepoURL) && len(candidate.URL) > len(best.URL) {
			best = candidate
		}
	}
	return best
}

func coversGit(prefix, url string) bool {
	directory := strings.TrimSuffix(strings.ToLower(source.Canonical(prefix)), "/") + "/"
	return prefix != "" && strings.HasPrefix(strings.ToLower(source.Canonical(url))+"/", directory)
}

// origin returns where Flux finds the source, and the object for that unless a Helm source has one.
func (s fluxSource) origin(ctx context.Context, ignore string) (from reference, manifests []map[string]any, err error) {
	url := s.Source.RepoURL
	kind := spec.GitRepository
	fields := sourceSpec{URL: url, Interval: defaultInterval, Ignore: ignore}
	if s.tunesFetch {
		fields.Timeout = fetchTimeout
	}
	switch {
	case s.Source.Chart != "":
		repository := s.repository(chart.Covers)
		// A login serves a path in any letter case, and a HelmRepository only its own.
		isSameURL := chart.Covers(url, repository.URL) && pathOf(url) == pathOf(repository.URL)
		if repository.HelmRepository != "" && isSameURL {
			return reference{spec.HelmRepository.Kind, repository.HelmRepository}, nil, nil
		}
		own := NewHelmRepository(repository, s.name, url, "")
		return reference{spec.HelmRepository.Kind, s.name}, []map[string]any{own}, nil
	case strings.HasPrefix(url, spec.OCIScheme):
		kind = spec.OCIRepository
		s.fillArtifact(&fields)
	default:
		err = s.fillGit(ctx, &fields)
	}
	return reference{kind.Kind, s.name}, []map[string]any{newManifest(kind, s.name, fields)}, err
}

func (s fluxSource) fillArtifact(fields *sourceSpec) {
	repository := s.repository(chart.Covers)
	target := cmp.Or(s.Source.TargetRevision, "latest")
	switch {
	case !s.automated || target == s.revision:
		fields.Ref.Digest = s.revision
	case strings.ContainsAny(target, "*^~<>= ") || strings.HasSuffix(target, ".x"):
		fields.Ref.Semver = target
	default:
		fields.Ref.Tag = target
	}
	fields.Insecure = repository.PlainHTTP
	fields.useSecretOf(repository)
	if repository.PullSecret != "" {
		fields.SecretRef = &reference{Name: repository.PullSecret}
	}
	if s.Tool == render.Helm {
		fields.LayerSelector = &layer{Operation: "copy"}
	}
}

func (s fluxSource) fillGit(ctx context.Context, fields *sourceSpec) error {
	fields.URL = source.WithScheme(fields.URL)
	fields.RecurseSubmodules = true
	// Flux reads a git server's authority from the Secret of its login.
	repository := s.repository(coversGit)
	if repository.HasLogin || repository.HasCA {
		fields.SecretRef = &reference{Name: repository.Secret}
	}
	if repository.IsGitHubApp {
		fields.Provider = "github"
	}
	target := s.Source.GitRevision()
	if !s.automated {
		return s.pinCommit(ctx, &fields.Ref)
	}
	if target == "" || target == "HEAD" {
		return unsupported("following HEAD", "Name the branch in target_revision.")
	}
	if prefix, _ := spec.CutTagPrefix(target); prefix != "" {
		return unsupported("following a range under a tagPrefix", "Name one version, or leave sync_policy.automated off.")
	}
	name, err := s.env.RefName(ctx, s.Source.RepoURL, target)
	branch, isBranch := strings.CutPrefix(name, "refs/heads/")
	switch {
	case isBranch:
		fields.Ref.Branch = branch
	case name != "":
		fields.Ref.Name = name
	case strings.HasPrefix(s.revision, strings.ToLower(target)):
		fields.Ref.Commit = s.revision
	default:
		fields.Ref.Semver = target
	}
	return err
}

// pinCommit names the commit's branch too. Without it Flux clones every branch, and needs a valid HEAD.
func (s fluxSource) pinCommit(ctx context.Context, ref *sourceRef) error {
	ref.Commit = s.revision
	if !s.tunesFetch || s.revision == "" {
		return nil
	}
	name, err := s.env.RefName(ctx, s.Source.RepoURL, s.Source.GitRevision())
	if branch, isBranch := strings.CutPrefix(name, "refs/heads/"); isBranch {
		ref.Branch = branch
	}
	return err
}

// pathOf returns the path of a chart repository's URL, which may lack its scheme.
func pathOf(url string) string {
	_, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = url
	}
	_, below, _ := strings.Cut(rest, "/")
	return path.Clean("/" + below)
}
