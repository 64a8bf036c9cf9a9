package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// helperTimeout ends a credential helper that waits for someone to answer it.
const helperTimeout = 30 * time.Second

// The errors here do not quote those of the parsers and helpers, which quote what they read.

type helmRepositories struct {
	Repositories []helmRepository `yaml:"repositories"`
}

type helmRepository struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
}

// helmRepositoryCredentials returns what `helm repo add` has stored.
func helmRepositoryCredentials(_ context.Context, at location) (found []credential, err error) {
	if at.isOCI() {
		return nil, nil
	}
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	text, readErr := os.ReadFile(path)
	if errors.Is(readErr, os.ErrNotExist) {
		return nil, nil
	}
	var file helmRepositories
	if readErr != nil || yaml.Unmarshal(text, &file) != nil {
		return nil, fmt.Errorf("%s cannot be read", path)
	}
	slices.SortStableFunc(file.Repositories, func(a, b helmRepository) int { return len(b.URL) - len(a.URL) })
	for _, repo := range file.Repositories {
		if !Covers(repo.URL, at.loginURL) {
			continue
		}
		var authority []byte
		if repo.CAFile != "" {
			if authority, readErr = os.ReadFile(repo.CAFile); readErr != nil {
				err = fmt.Errorf("%s, which %s names, cannot be read", repo.CAFile, path)
			}
		}
		login := Login{
			Username: repo.Username, Password: repo.Password,
			CACertificate: string(authority), Insecure: repo.Insecure,
		}
		found = append(found, login.credential())
	}
	return found, err
}

// helmRegistryCredentials returns what `helm registry login` has stored.
func helmRegistryCredentials(ctx context.Context, at location) ([]credential, error) {
	path := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	return registryCredentials(ctx, at, path)
}

// dockerCredentials returns what `docker login` has stored, or a credential helper gives.
func dockerCredentials(ctx context.Context, at location) ([]credential, error) {
	dir := os.Getenv("DOCKER_CONFIG")
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, nil // no home, so no configuration
		}
		dir = filepath.Join(home, ".docker")
	}
	return registryCredentials(ctx, at, filepath.Join(dir, "config.json"))
}

func registryCredentials(ctx context.Context, at location, path string) ([]credential, error) {
	if !at.isOCI() {
		return nil, nil
	}
	store, err := credentials.NewStore(path, credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read", path)
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	secret, err := credentials.Credential(store)(ctx, at.reference().Host())
	switch {
	case err != nil:
		return nil, fmt.Errorf("the entry for this registry in %s is malformed, or its credential helper failed", path)
	case secret == auth.EmptyCredential:
		return nil, nil
	default:
		return []credential{{secret: secret}}, nil
	}
}
