package spec

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// Repository is what may be shown of a repository Secret.
type Repository struct {
	Secret string `json:"secret"`
	URL    string `json:"url"`
	// HelmRepository names the HelmRepository that a Helm source has beside its Secret.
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

// RepositoryFromSecret reads a repository Secret.
func RepositoryFromSecret(secret *unstructured.Unstructured) Repository {
	value := func(key string) string { return SecretValue(secret, key) }
	return Repository{
		Secret:         secret.GetName(),
		URL:            value("url"),
		HelmRepository: value(HelmRepositoryKey),
		HasLogin:       value("password")+value("bearerToken")+value("identity")+value("githubAppID") != "",
		HasCA:          value(FluxCAKey) != "",
		PlainHTTP:      value("insecureOCIForceHttp") == "true",
	}
}
