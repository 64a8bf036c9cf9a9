package pin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// Logins finds the logins for chart repositories and registries.
type Logins struct {
	// Configured are the provider's repositories.
	Configured []source.Credential
	Clusters   *cluster.Fleet
}

// Finders returns the places to look for a login, in the order in which a chart store tries them.
func (l Logins) Finders() []func(context.Context, string) ([]chart.Login, error) {
	return []func(context.Context, string) ([]chart.Login, error){l.configured, l.planned, l.stored}
}

func (l Logins) configured(_ context.Context, repoURL string) ([]chart.Login, error) {
	return loginsFor(l.Configured, repoURL), nil
}

// planned looks in the Helm sources that this run has planned. In a first plan their Secrets do not exist yet.
func (l Logins) planned(_ context.Context, repoURL string) ([]chart.Login, error) {
	logins := loginsInSecrets(l.Clusters.PlannedSecrets(spec.RepositorySecretType), repoURL)
	if pending := l.Clusters.Pending(spec.RepositorySecretType); pending != "" {
		return logins, fmt.Errorf("%s %w", pending, cluster.ErrPending)
	}
	return logins, nil
}

// scopeKey carries the Scope of the resource that asks for a chart. One chart store serves all resources of a
// run, so the scope can reach Logins.stored only through the context.
type scopeKey struct{}

func withLoginScope(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// stored looks in Argo CD's repository Secrets. An apply does not plan a Helm source that is unchanged, and finds
// its login here.
func (l Logins) stored(ctx context.Context, repoURL string) ([]chart.Login, error) {
	scope, hasScope := ctx.Value(scopeKey{}).(Scope)
	if !hasScope || scope.Offline {
		return nil, nil
	}
	namespaces := scope.secretNamespaces("")
	var templates []*unstructured.Unstructured
	var templatesErr error
	var group sync.WaitGroup
	group.Go(func() {
		templates, templatesErr = l.Clusters.StoredSecrets(ctx, cluster.Home, spec.CredentialsSecretType, namespaces)
	})
	repositories, err := l.Clusters.StoredSecrets(ctx, cluster.Home, spec.RepositorySecretType, namespaces)
	group.Wait()
	// What was found counts even with an error: the provider may read the control namespace, and not Argo CD's.
	logins := append(loginsInSecrets(repositories, repoURL), loginsInSecrets(templates, repoURL)...)
	return logins, cmp.Or(err, templatesErr)
}

// OfSecret returns the URL and the login in a repository Secret. The provider's repositories lend only their
// trust in a certificate, which Argo CD does not take from the Secret either.
func (l Logins) OfSecret(secret *unstructured.Unstructured) (repoURL string, login chart.Login) {
	credential := CredentialOf(secret)
	login = loginOf(credential)
	for _, configured := range loginsFor(l.Configured, credential.URL) {
		if login.CACertificate == "" && !login.Insecure {
			login.CACertificate = configured.CACertificate
			login.Insecure = configured.Insecure
		}
	}
	return credential.URL, login
}

// CredentialOf reads one of Argo CD's repository Secrets.
func CredentialOf(secret *unstructured.Unstructured) source.Credential {
	value := func(key string) string { return spec.SecretValue(secret, key) }
	return source.Credential{
		URL:           value("url"),
		Username:      value("username"),
		Password:      value("password"),
		CACertificate: value(spec.CACertificateKey),
		Insecure:      value("insecure") == "true",
		PlainHTTP:     value("insecureOCIForceHttp") == "true",
	}
}

func loginsInSecrets(secrets []*unstructured.Unstructured, repoURL string) []chart.Login {
	var credentials []source.Credential
	for _, secret := range secrets {
		credentials = append(credentials, CredentialOf(secret))
	}
	return loginsFor(credentials, repoURL)
}

// loginsFor returns the logins of the credentials that cover a repository, from the longest URL.
func loginsFor(credentials []source.Credential, repoURL string) []chart.Login {
	matching := slices.DeleteFunc(slices.Clone(credentials), func(credential source.Credential) bool {
		return !chart.Covers(credential.URL, repoURL)
	})
	slices.SortStableFunc(matching, func(a, b source.Credential) int { return len(b.URL) - len(a.URL) })
	var logins []chart.Login
	for _, credential := range matching {
		logins = append(logins, loginOf(credential))
	}
	return logins
}

func loginOf(credential source.Credential) chart.Login {
	return chart.Login{
		Username:      credential.Username,
		Password:      credential.Password,
		CACertificate: credential.CACertificate,
		Insecure:      credential.Insecure,
		PlainHTTP:     credential.PlainHTTP,
	}
}
