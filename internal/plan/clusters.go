package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

func (p *pinner) IsOffline() bool { return p.input.Offline }

func (p *pinner) Configured() []spec.Cluster { return p.run.Clusters.Configured() }

// secretNamespaces are where Argo CD's Secrets are looked for, the given one included.
func (p *pinner) secretNamespaces(namespace string) []string {
	namespaces := []string{p.input.Root.ControlNamespace}
	for _, other := range []string{namespace, spec.ArgoCDNamespace} {
		if other != "" && !slices.Contains(namespaces, other) {
			namespaces = append(namespaces, other)
		}
	}
	return namespaces
}

func (p *pinner) Registered(ctx context.Context, name, namespace string) ([]spec.Cluster, error) {
	namespaces := p.secretNamespaces(namespace)
	clusters, err := pinned(ctx, p, "clusters "+strings.Join(namespaces, ",")+"@"+name, func() (clusters []spec.Cluster, err error) {
		if pending := p.run.Clusters.Pending(spec.ClusterSecretType); pending != "" && name == cluster.Home {
			return nil, fmt.Errorf("%s %w", pending, cluster.ErrPending)
		}
		// A run that has a gitops_cluster has a cluster, and at apply plans only those that change.
		if p.input.Offline && (name != cluster.Home || len(p.run.Clusters.PlannedSecrets(spec.ClusterSecretType)) == 0) {
			return p.run.Command.clustersIn(name), nil
		}
		registrations, err := p.run.Clusters.Registrations(ctx, name, namespaces)
		for _, registration := range registrations {
			if name != cluster.Home || !p.run.Clusters.IsWithdrawn(registration.Secret) {
				clusters = append(clusters, registration.Cluster)
			}
		}
		return clusters, err
	})
	for _, known := range clusters {
		if name == cluster.Home {
			p.run.Clusters.Expect(known.Name, known.Secret.Namespace)
		}
	}
	return slices.DeleteFunc(clusters, func(known spec.Cluster) bool {
		known.Secret.Cluster = name
		return p.isPrunedUnlessRendered(known.Secret)
	}), err
}

// isPrunedUnlessRendered reports whether an object will be gone unless the tree still renders it.
func (p *pinner) isPrunedUnlessRendered(id object.ID) bool {
	i := slices.IndexFunc(p.given.Items, func(item record.Item) bool { return item.ID == id && item.Role == record.Rendered })
	if i < 0 {
		return false
	}
	item := p.given.Items[i]
	return !slices.ContainsFunc(item.Paths, p.input.Root.Spares) && !p.given.Applications.IsHeld(item) &&
		prune.Situation{Applications: p.given.Applications}.DecideOne(item).Action == prune.Delete
}

// Access takes the token from the generator's Secret, or else from the provider's repositories.
func (p *pinner) Access(ctx context.Context, webURL string, token *tree.Token) (appset.Access, error) {
	credentials, err := p.run.Sources.CredentialsFor(ctx, webURL)
	if err != nil {
		return appset.Access{}, err
	}
	var access appset.Access
	for _, credential := range slices.Backward(credentials) {
		if credential.Password != "" {
			access.Token = credential.Password
		}
		if credential.CACertificate != "" || credential.Insecure {
			access.CACertificate, access.Insecure = credential.CACertificate, credential.Insecure
		}
	}
	if token == nil {
		return access, nil
	}
	stored, err := p.readToken(ctx, *token)
	if err == nil {
		access.Token = stored
	} else if access.Token == "" {
		return access, hint.With(fmt.Errorf("tokenRef %s/%s: %w", token.Namespace, token.Name, err),
			"Correct it, or give the token as the password of an entry for %s in the provider's repositories.", webURL)
	}
	return access, nil
}

func (p *pinner) readToken(ctx context.Context, token tree.Token) (string, error) {
	if p.input.Offline {
		return "", errors.New("no cluster is read here")
	}
	client, err := p.run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return "", err
	}
	secret, err := client.Get(ctx, cluster.Secrets, token.Namespace, token.Name)
	switch {
	case err != nil:
		return "", err
	case secret == nil || spec.SecretValue(secret, token.Key) == "":
		return "", fmt.Errorf("there is no such Secret with the key %s", token.Key)
	}
	return strings.TrimSpace(spec.SecretValue(secret, token.Key)), nil
}
