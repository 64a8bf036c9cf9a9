package plan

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

func configuredLogins(repositories []source.Credential, repoURL string) []chart.Login {
	matching := slices.DeleteFunc(slices.Clone(repositories), func(entry source.Credential) bool { return !chart.Covers(entry.URL, repoURL) })
	slices.SortStableFunc(matching, func(a, b source.Credential) int { return len(b.URL) - len(a.URL) })
	var logins []chart.Login
	for _, entry := range matching {
		logins = append(logins, chart.Login{
			Username: entry.Username, Password: entry.Password, CACertificate: entry.CACertificate, Insecure: entry.Insecure, PlainHTTP: entry.PlainHTTP,
		})
	}
	return logins
}

// loginScope is where the resource that asks for a chart has its Helm sources. The
// run has one store of charts for all resources, so it travels in the context.
type loginScope struct {
	namespaces []string
	offline    bool
}

type loginScopeKey struct{}

// plannedLogins are those of the Helm sources that this run has planned, the only ones that a first plan has.
func (r *Run) plannedLogins(_ context.Context, repoURL string) ([]chart.Login, error) {
	logins := loginsIn(r.Clusters.PlannedSecrets(spec.RepositorySecretType), repoURL)
	if pending := r.Clusters.Pending(spec.RepositorySecretType); pending != "" {
		return logins, fmt.Errorf("%s %w", pending, cluster.ErrPending)
	}
	return logins, nil
}

// storedLogins are those in Argo CD's repository Secrets, the only ones that an apply has of an unchanged Helm source.
func (r *Run) storedLogins(ctx context.Context, repoURL string) ([]chart.Login, error) {
	scope, _ := ctx.Value(loginScopeKey{}).(loginScope)
	if scope.offline {
		return nil, nil
	}
	var templates []*unstructured.Unstructured
	var templatesErr error
	var group sync.WaitGroup
	group.Go(func() {
		templates, templatesErr = r.Clusters.StoredSecrets(ctx, cluster.Home, spec.CredentialsSecretType, scope.namespaces)
	})
	repositories, err := r.Clusters.StoredSecrets(ctx, cluster.Home, spec.RepositorySecretType, scope.namespaces)
	group.Wait()
	// The credentials may read the control namespace, and not Argo CD's.
	return append(loginsIn(repositories, repoURL), loginsIn(templates, repoURL)...), cmp.Or(err, templatesErr)
}

func loginsIn(secrets []*unstructured.Unstructured, repoURL string) []chart.Login {
	var repositories []source.Credential
	for _, secret := range secrets {
		repositories = append(repositories, RepositoryOf(secret))
	}
	return configuredLogins(repositories, repoURL)
}

// RepositoryOf reads one of Argo CD's repository Secrets.
func RepositoryOf(secret *unstructured.Unstructured) source.Credential {
	value := func(key string) string { return spec.SecretValue(secret, key) }
	return source.Credential{
		URL: value("url"), Username: value("username"), Password: value("password"), CACertificate: value(spec.CACertificateKey),
		Insecure: value("insecure") == "true", PlainHTTP: value("insecureOCIForceHttp") == "true",
	}
}

// CheckRepository reports whether the repository of a Secret answers to its login. The provider's
// repositories lend only their trust in a certificate, which Argo CD does not take from the Secret either.
func (r *Run) CheckRepository(ctx context.Context, secret *unstructured.Unstructured) error {
	repository := RepositoryOf(secret)
	login := loginsIn([]*unstructured.Unstructured{secret}, repository.URL)[0]
	for _, configured := range configuredLogins(r.repositories, repository.URL) {
		if login.CACertificate == "" && !login.Insecure {
			login.CACertificate, login.Insecure = configured.CACertificate, configured.Insecure
		}
	}
	return r.Charts.Check(ctx, repository.URL, login)
}
