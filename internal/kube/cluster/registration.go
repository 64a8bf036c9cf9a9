package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Registration is one of Argo CD's cluster Secrets.
type Registration struct {
	spec.Cluster
	// config is Argo CD's JSON, with the credentials.
	config string
}

// RegistrationOf reads secret, if it is a cluster's.
func RegistrationOf(secret *unstructured.Unstructured) (Registration, bool) {
	cluster, isCluster := spec.ClusterFromSecret(secret)
	for _, values := range []map[string]string{cluster.Labels, cluster.Annotations} {
		maps.DeleteFunc(values, func(key, _ string) bool { return strings.HasPrefix(key, owner.Prefix) })
	}
	return Registration{Cluster: cluster, config: spec.SecretValue(secret, "config")}, isCluster
}

// argoConfig is the config of a cluster Secret.
type argoConfig struct {
	Username    string `json:"username"`
	Password    string `json:"password"`
	BearerToken string `json:"bearerToken"`
	ProxyURL    string `json:"proxyUrl"`
	TLS         struct {
		Insecure   bool   `json:"insecure"`
		ServerName string `json:"serverName"`
		CAData     []byte `json:"caData"`
		CertData   []byte `json:"certData"`
		KeyData    []byte `json:"keyData"`
	} `json:"tlsClientConfig"`
	AWS  *struct{} `json:"awsAuthConfig"`
	Exec *struct{} `json:"execProviderConfig"`
}

// ValidateConfig checks the config of a cluster Secret, without repeating any of it.
func ValidateConfig(text string) error {
	_, err := parseConfig(text)
	return err
}

// parseConfig drops the parser's error, which may quote a credential.
func parseConfig(text string) (argoConfig, error) {
	var config argoConfig
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		return argoConfig{}, errors.New("the config is not Argo CD's JSON, such as " +
			`{"bearerToken": "…", "tlsClientConfig": {"caData": "<base64>"}}`)
	}
	return config, nil
}

// connection never runs a program: whoever can merge a manifest can write a Secret.
func (r Registration) connection() (Connection, error) {
	if r.config == "" {
		return Connection{}, errors.New("its Secret has no credentials")
	}
	config, err := parseConfig(r.config)
	if err != nil {
		return Connection{}, err
	}
	if config.AWS != nil || config.Exec != nil {
		return Connection{}, errors.New(
			"its Secret gets its credentials from a program, and a program that a Secret names is never run")
	}
	return Connection{
		Host: r.Server, TLSServerName: config.TLS.ServerName, ProxyURL: config.ProxyURL,
		Insecure: &config.TLS.Insecure, CACertificate: string(config.TLS.CAData),
		Token: config.BearerToken, Username: config.Username, Password: config.Password,
		ClientCertificate: string(config.TLS.CertData), ClientKey: string(config.TLS.KeyData),
	}, nil
}

// Registrations returns the cluster Secrets in some namespaces of a cluster, those that
// this run has planned in place of the stored ones.
func (f *Fleet) Registrations(
	ctx context.Context, cluster string, namespaces []string,
) (registrations []Registration, err error) {
	secrets, err := f.StoredSecrets(ctx, cluster, spec.ClusterSecretType, namespaces)
	if err != nil {
		return nil, err
	}
	if cluster == Home {
		secrets = append(secrets, f.PlannedSecrets(spec.ClusterSecretType)...)
	}
	byName := map[string]*unstructured.Unstructured{}
	for _, secret := range secrets {
		if slices.Contains(namespaces, secret.GetNamespace()) {
			byName[secret.GetNamespace()+"/"+secret.GetName()] = secret
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if registration, isCluster := RegistrationOf(byName[name]); isCluster {
			registrations = append(registrations, registration)
		}
	}
	return registrations, nil
}
