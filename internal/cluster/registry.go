package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// ErrPending means that an answer depends on a value that is unknown until the apply.
var ErrPending = errors.New("is not known yet")

// Registration is one of Argo CD's cluster Secrets.
type Registration struct {
	spec.Cluster
	// Owner is the id of the resource that has applied the Secret, if one has.
	Owner string
	// config is Argo CD's JSON, with the credentials.
	config string
}

// RegistrationOf reads secret, if it is a cluster's.
func RegistrationOf(secret *unstructured.Unstructured) (Registration, bool) {
	cluster, isCluster := spec.ClusterFromSecret(secret)
	for _, values := range []map[string]string{cluster.Labels, cluster.Annotations} {
		maps.DeleteFunc(values, func(key, _ string) bool { return strings.HasPrefix(key, owner.Prefix) })
	}
	return Registration{Cluster: cluster, Owner: owner.Of(secret), config: spec.SecretValue(secret, "config")}, isCluster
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
	if json.Unmarshal([]byte(text), &argoConfig{}) != nil {
		return errors.New("the config is not Argo CD's JSON, such as {\"bearerToken\": \"…\", \"tlsClientConfig\": {\"caData\": \"<base64>\"}}")
	}
	return nil
}

// connection never runs a program: whoever can merge a manifest can write a Secret.
func (r Registration) connection() (Connection, error) {
	var config argoConfig
	switch err := json.Unmarshal([]byte(r.config), &config); {
	case r.config == "":
		return Connection{}, errors.New("its Secret has no credentials")
	case err != nil:
		return Connection{}, ValidateConfig(r.config)
	case config.AWS != nil || config.Exec != nil:
		return Connection{}, errors.New("its Secret gets its credentials from a program, and a program that a Secret names is never run")
	}
	return Connection{
		Host: r.Server, TLSServerName: config.TLS.ServerName, ProxyURL: config.ProxyURL,
		Insecure: &config.TLS.Insecure, CACertificate: string(config.TLS.CAData),
		Token: config.BearerToken, Username: config.Username, Password: config.Password,
		ClientCertificate: string(config.TLS.CertData), ClientKey: string(config.TLS.KeyData),
	}, nil
}

// registry holds the cluster Secrets that a run has read or planned.
type registry struct {
	registryLock sync.Mutex
	stored       map[place]map[string]Registration
	planned      map[string]map[string]Registration
	// pending names a planned Secret that is not wholly known.
	pending string
}

type place struct{ cluster, namespace string }

// Plan makes the run see a cluster Secret of the home cluster as it will be once applied.
func (r *registry) Plan(secret *unstructured.Unstructured) {
	r.registryLock.Lock()
	defer r.registryLock.Unlock()
	registration, _ := RegistrationOf(secret)
	if r.planned == nil {
		r.planned = map[string]map[string]Registration{}
	}
	if r.planned[secret.GetNamespace()] == nil {
		r.planned[secret.GetNamespace()] = map[string]Registration{}
	}
	r.planned[secret.GetNamespace()][secret.GetName()] = registration
}

// PlanUnknown notes that a cluster Secret cannot be known before the apply.
func (r *registry) PlanUnknown(description string) {
	r.registryLock.Lock()
	defer r.registryLock.Unlock()
	r.pending = description
}

// Planned returns the cluster Secrets that this run has planned in some namespaces.
func (r *registry) Planned(namespaces []string) []Registration {
	r.registryLock.Lock()
	defer r.registryLock.Unlock()
	var all []Registration
	for _, namespace := range namespaces {
		all = append(all, sortedBySecret(r.planned[namespace])...)
	}
	return all
}

// Registrations returns the cluster Secrets in some namespaces of a cluster, those
// that this run has planned in place of the stored ones.
func (f *Fleet) Registrations(ctx context.Context, cluster string, namespaces []string) ([]Registration, error) {
	f.registryLock.Lock()
	pending := f.pending
	f.registryLock.Unlock()
	if pending != "" && cluster == Home {
		return nil, fmt.Errorf("%s %w", pending, ErrPending)
	}
	return f.registrations(ctx, cluster, namespaces)
}

func (f *Fleet) registrations(ctx context.Context, cluster string, namespaces []string) ([]Registration, error) {
	client, err := f.Client(ctx, cluster)
	if err != nil {
		return nil, err
	}
	f.registryLock.Lock()
	defer f.registryLock.Unlock()
	var all []Registration
	for _, namespace := range namespaces {
		bySecret, err := f.storedIn(ctx, client, place{cluster, namespace})
		if err != nil {
			return nil, fmt.Errorf("reading the cluster Secrets in %s: %w", namespace, err)
		}
		if bySecret = maps.Clone(bySecret); cluster == Home {
			maps.Copy(bySecret, f.planned[namespace])
		}
		all = append(all, sortedBySecret(bySecret)...)
	}
	return all, nil
}

func (r *registry) storedIn(ctx context.Context, client *Client, where place) (map[string]Registration, error) {
	if bySecret, read := r.stored[where]; read {
		return bySecret, nil
	}
	secrets, _, err := client.List(ctx, Query{Resource: Secrets, Namespace: where.namespace, Labels: spec.SecretTypeLabel + "=" + spec.ClusterSecretType})
	if err != nil {
		return nil, err
	}
	bySecret := map[string]Registration{}
	for i := range secrets {
		if registration, isCluster := RegistrationOf(&secrets[i]); isCluster {
			bySecret[secrets[i].GetName()] = registration
		}
	}
	if r.stored == nil {
		r.stored = map[place]map[string]Registration{}
	}
	r.stored[where] = bySecret
	return bySecret, nil
}

func sortedBySecret(bySecret map[string]Registration) []Registration {
	var sorted []Registration
	for _, name := range slices.Sorted(maps.Keys(bySecret)) {
		sorted = append(sorted, bySecret[name])
	}
	return sorted
}
