package handover

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// Repository is what may be shown of a repository Secret.
type Repository struct {
	Secret string `json:"secret"`
	URL    string `json:"url"`
	// HelmRepository names the one that a Helm source has beside its Secret.
	HelmRepository string `json:"helmRepository,omitempty"`
	HasLogin       bool   `json:"hasLogin,omitempty"`
	HasCA          bool   `json:"hasCA,omitempty"`
	PlainHTTP      bool   `json:"plainHTTP,omitempty"`
}

// The keys that a Helm source's Secret has under Flux, beside Argo CD's.
const (
	HelmRepositoryKey = "helmRepository"
	FluxCAKey         = "ca.crt"
)

// RepositoryOf reads a repository Secret.
func RepositoryOf(secret *unstructured.Unstructured) Repository {
	value := func(key string) string { return spec.SecretValue(secret, key) }
	return Repository{
		Secret: secret.GetName(), URL: value("url"), HelmRepository: value(HelmRepositoryKey), HasCA: value(FluxCAKey) != "",
		HasLogin: value("password")+value("bearerToken")+value("identity")+value("githubAppID") != "", PlainHTTP: value("insecureOCIForceHttp") == "true",
	}
}

// sourceSpec has the fields that are used of Flux's three kinds of source.
type sourceSpec struct {
	URL               string     `json:"url"`
	Type              string     `json:"type,omitempty"`
	Interval          string     `json:"interval"`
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

// NewHelmRepository returns one for a URL at or below the repository's.
func (r Repository) NewHelmRepository(name, url, interval string) map[string]any {
	fields := sourceSpec{URL: url, Interval: cmp.Or(interval, fluxInterval)}
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		fields.URL, fields.Type, fields.Insecure = ociScheme+strings.TrimPrefix(url, ociScheme), "oci", r.PlainHTTP
	}
	if r.HasLogin {
		fields.SecretRef = &reference{Name: r.Secret}
	}
	if r.HasCA {
		fields.CertSecretRef = &reference{Name: r.Secret}
	}
	return fluxObject(spec.HelmRepository, name, fields)
}

// repository returns the Secret with the longest URL that covers the source's, or the zero Repository.
func (s fluxSource) repository(covers func(prefix, url string) bool) (best Repository) {
	for _, candidate := range s.repositories {
		if covers(candidate.URL, s.Source.RepoURL) && len(candidate.URL) > len(best.URL) {
			best = candidate
		}
	}
	return best
}

func coversGit(prefix, url string) bool {
	return prefix != "" && strings.HasPrefix(source.Canonical(url)+"/", strings.TrimSuffix(source.Canonical(prefix), "/")+"/")
}

// origin returns where Flux finds the source, and the object for that unless a Helm source has one.
func (s fluxSource) origin(ctx context.Context, ignore string) (from reference, manifests []map[string]any, err error) {
	url, kind := s.Source.RepoURL, spec.GitRepository
	fields := sourceSpec{URL: url, Interval: fluxInterval, Ignore: ignore}
	switch {
	case s.Source.Chart != "":
		repository := s.repository(chart.Covers)
		if repository.HelmRepository != "" && chart.Covers(url, repository.URL) {
			return reference{spec.HelmRepository.Kind, repository.HelmRepository}, nil, nil
		}
		return reference{spec.HelmRepository.Kind, s.name}, []map[string]any{repository.NewHelmRepository(s.name, url, "")}, nil
	case strings.HasPrefix(url, ociScheme):
		kind = spec.OCIRepository
		s.fillArtifact(&fields)
	default:
		err = s.fillGit(ctx, &fields)
	}
	return reference{kind.Kind, s.name}, []map[string]any{fluxObject(kind, s.name, fields)}, err
}

func (s fluxSource) fillArtifact(fields *sourceSpec) {
	repository, target := s.repository(chart.Covers), cmp.Or(s.Source.TargetRevision, "latest")
	switch {
	case !s.automated || target == s.revision:
		fields.Ref.Digest = s.revision
	case strings.ContainsAny(target, "*^~<>= ") || strings.HasSuffix(target, ".x"):
		fields.Ref.Semver = target
	default:
		fields.Ref.Tag = target
	}
	if fields.Insecure = repository.PlainHTTP; repository.HasLogin {
		fields.SecretRef = &reference{Name: repository.Secret}
	}
	if repository.HasCA {
		fields.CertSecretRef = &reference{Name: repository.Secret}
	}
	if s.Tool == render.Helm {
		fields.LayerSelector = &layer{Operation: "copy"}
	}
}

func (s fluxSource) fillGit(ctx context.Context, fields *sourceSpec) error {
	fields.URL, fields.RecurseSubmodules = source.WithScheme(fields.URL), true
	// Flux reads a git server's authority from the Secret of its login.
	if repository := s.repository(coversGit); repository.HasLogin || repository.HasCA {
		fields.SecretRef = &reference{Name: repository.Secret}
	}
	target := s.Source.TargetRevision
	if !s.automated {
		fields.Ref.Commit = s.revision
		return nil
	} else if target == "" || target == "HEAD" {
		return unsupported("following HEAD", "Name the branch in target_revision.")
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
