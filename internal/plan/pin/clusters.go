package pin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Clusters tells one render about clusters: what they can do, and what their Secrets register.
type Clusters struct {
	outside Outside
	scope   Scope
	pinner  *Pinner
}

// NewClusters returns a Clusters that pins its answers with pinner.
func NewClusters(outside Outside, scope Scope, pinner *Pinner) Clusters {
	return Clusters{outside: outside, scope: scope, pinner: pinner}
}

// Capabilities returns the version and the APIs of a cluster. They are empty if it cannot be asked.
func (c Clusters) Capabilities(ctx context.Context, name string) (cluster.Capabilities, error) {
	capabilities, isPinned := c.pinner.given.Capabilities[name]
	if !isPinned && c.canAsk(ctx, name) {
		client, err := c.outside.Clusters.Client(ctx, name)
		if err != nil {
			return cluster.Capabilities{}, err
		}
		if capabilities, err = client.Capabilities(ctx); err != nil {
			return cluster.Capabilities{}, err
		}
	}
	c.pinner.useCapabilities(name, capabilities)
	return capabilities, nil
}

func (c Clusters) canAsk(ctx context.Context, name string) bool {
	if c.scope.Offline {
		return false
	}
	return !c.scope.Root.Engine.Capabilities().HasOwnDestinations || c.outside.Clusters.Reaches(ctx, name)
}

// Unreached returns the destinations of the render that only the controller connects to.
func (c Clusters) Unreached() []string {
	if c.scope.Offline {
		return nil
	}
	return c.pinner.unaskedClusters()
}

// Registered returns the clusters whose Secrets are in the named cluster, in the usual namespaces or the given one.
func (c Clusters) Registered(ctx context.Context, name, namespace string) ([]spec.Cluster, error) {
	namespaces := c.scope.secretNamespaces(namespace)
	question := "clusters " + strings.Join(namespaces, ",") + "@" + name
	clusters, err := Ask(ctx, c.pinner, question, func() ([]spec.Cluster, error) {
		return c.readRegistered(ctx, name, namespaces)
	})
	if name == cluster.Home {
		// With a pinned answer the fleet has read no Secret, and has to be told where each one is.
		for _, registered := range clusters {
			c.outside.Clusters.Expect(registered.Name, registered.Secret.Namespace)
		}
	}
	return clusters, err
}

func (c Clusters) readRegistered(ctx context.Context, name string, namespaces []string) ([]spec.Cluster, error) {
	if c.scope.Disconnected {
		return nil, fmt.Errorf("the list of clusters %w", cluster.ErrPending)
	}
	fleet := c.outside.Clusters
	isHome := name == cluster.Home
	if pending := fleet.Pending(spec.ClusterSecretType); pending != "" && isHome {
		return nil, fmt.Errorf("%s %w", pending, cluster.ErrPending)
	}
	// A run with a gitops_cluster has a home cluster, so even an offline render reads the Secrets there. The
	// planned ones would not do: at apply, Terraform plans only the resources that change.
	hasClusterResource := isHome && len(fleet.PlannedSecrets(spec.ClusterSecretType)) > 0
	if c.scope.Offline && !hasClusterResource {
		return c.outside.Command.clustersIn(name), nil
	}
	registrations, err := fleet.Registrations(ctx, name, namespaces)
	var clusters []spec.Cluster
	for _, registration := range registrations {
		if !isHome || !fleet.IsWithdrawn(registration.Secret) {
			clusters = append(clusters, registration.Cluster)
		}
	}
	return clusters, err
}

// Repositories lists the repository Secrets that the control namespace will have once the run is applied.
func (c Clusters) Repositories(ctx context.Context) ([]spec.Repository, error) {
	namespace := c.scope.Root.ControlNamespace
	return Ask(ctx, c.pinner, repositoriesQuestion+namespace, func() ([]spec.Repository, error) {
		if c.scope.Disconnected {
			return nil, fmt.Errorf("the list of repositories %w", cluster.ErrPending)
		}
		return readRepositories(ctx, c.outside.Clusters, namespace)
	})
}

func readRepositories(ctx context.Context, fleet *cluster.Fleet, namespace string) ([]spec.Repository, error) {
	if pending := fleet.Pending(spec.RepositorySecretType); pending != "" {
		return nil, fmt.Errorf("%s %w", pending, cluster.ErrPending)
	}
	byName := map[string]spec.Repository{}
	for _, secretType := range []string{spec.RepositorySecretType, spec.CredentialsSecretType} {
		stored, err := fleet.StoredSecrets(ctx, cluster.Home, secretType, []string{namespace})
		if err != nil {
			return nil, err
		}
		for _, secret := range slices.Concat(stored, fleet.PlannedSecrets(secretType)) {
			if secret.GetNamespace() == namespace && !fleet.IsWithdrawn(object.IDOf(cluster.Home, secret)) {
				byName[secret.GetName()] = spec.RepositoryFromSecret(secret)
			}
		}
	}
	bySecret := func(a, b spec.Repository) int { return cmp.Compare(a.Secret, b.Secret) }
	return slices.SortedFunc(maps.Values(byName), bySecret), nil
}
