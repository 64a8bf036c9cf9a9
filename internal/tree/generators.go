package tree

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// generatorEnvironment is what the generators of one set see.
type generatorEnvironment struct {
	expander  *expander
	node      *draftNode
	namespace string
}

func (g generatorEnvironment) Files(ctx context.Context, repoURL, revision string) (fs.FS, error) {
	snapshot, err := g.expander.env.Fetch(ctx, repoURL, revision)
	return snapshot.FS, err
}

func (g generatorEnvironment) Clusters(ctx context.Context) ([]appset.Cluster, error) {
	known, err := g.expander.clustersIn(ctx, g.node.Cluster, g.namespace)
	if err != nil {
		return nil, err
	}
	var clusters []appset.Cluster
	for _, cluster := range known {
		cluster = cluster.Over(spec.Cluster{Labels: map[string]string{spec.SecretTypeLabel: spec.ClusterSecretType}})
		clusters = append(clusters, appset.Cluster{Cluster: cluster})
	}
	if !slices.ContainsFunc(known, spec.Cluster.IsHome) {
		home := spec.Cluster{Name: spec.HomeClusterName, Server: spec.HomeClusterServer}
		clusters = append(clusters, appset.Cluster{Cluster: home, Implicit: true})
	}
	return clusters, nil
}

func (g generatorEnvironment) KnowsAllClusters() bool {
	review := g.expander.root.Review
	return review == nil || review.KnowsAllClusters
}

func (g generatorEnvironment) Pinned(
	ctx context.Context, key string, ask func(context.Context) (json.RawMessage, error),
) (json.RawMessage, error) {
	return g.expander.env.Pinned(ctx, key, ask)
}

func (g generatorEnvironment) PluginRows(ctx context.Context, query appset.PluginQuery) (json.RawMessage, error) {
	return g.expander.env.PluginRows(ctx, query)
}

// Access follows a tokenRef only for a set that the configuration states. Whoever
// writes a nested set could otherwise send any Secret to a host of their choice.
func (g generatorEnvironment) Access(
	ctx context.Context, _, webURL string, ref *appset.SecretRef,
) (appset.Access, error) {
	if ref != nil && g.node.parent == nil {
		return g.expander.env.Access(ctx, webURL, &Token{Namespace: g.namespace, Name: ref.Name, Key: ref.Key})
	}
	access, err := g.expander.env.Access(ctx, webURL, nil)
	access.Verify = g.node.parent != nil && access.Token != ""
	if err == nil && ref != nil && !access.HasToken() {
		err = hint.With(errors.New("the tokenRef of a nested set is not read"),
			"Give the token as the password of an entry for %s in the provider's repositories.", webURL)
	}
	return access, err
}
