package spec

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Repository is what may be shown of a repository Secret.
type Repository struct {
	Secret string `json:"secret"`
	URL    string `json:"url"`
	// HelmRepository names the HelmRepository that a Helm source has beside its Secret.
	HelmRepository string `json:"helmRepository,omitempty"`
	// PullSecret names the Secret that has the same login in Docker's format.
	PullSecret  string `json:"pullSecret,omitempty"`
	IsGitHubApp bool   `json:"isGitHubApp,omitempty"`
	HasLogin    bool   `json:"hasLogin,omitempty"`
	HasCA       bool   `json:"hasCA,omitempty"`
	PlainHTTP   bool   `json:"plainHTTP,omitempty"`
}

// TokenUsername goes with a token, which needs some user name. GitHub and Argo CD use this one.
const TokenUsername = "x-access-token"

// The keys that a Helm source's Secret has under Flux, beside Argo CD's.
const (
	HelmRepositoryKey = "helmRepository"
	PullSecretKey     = "pullSecret"
	FluxCAKey         = "ca.crt"
)

// RepositoryFromSecret reads a repository Secret.
func RepositoryFromSecret(secret *unstructured.Unstructured) Repository {
	value := func(key string) string { return SecretValue(secret, key) }
	logins := []string{"password", "bearerToken", "identity", "githubAppID", ".dockerconfigjson"}
	return Repository{
		Secret:         secret.GetName(),
		URL:            value("url"),
		HelmRepository: value(HelmRepositoryKey),
		HasLogin:       slices.ContainsFunc(logins, func(key string) bool { return value(key) != "" }),
		PullSecret:     value(PullSecretKey),
		IsGitHubApp:    value("githubAppID") != "",
		HasCA:          value(FluxCAKey) != "",
		PlainHTTP:      value("insecureOCIForceHttp") == "true",
	}
}
