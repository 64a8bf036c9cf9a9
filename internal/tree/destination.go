package tree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// clustersIn returns the clusters that an Argo CD in the given one would know, by name.
func (e *expander) clustersIn(ctx context.Context, cluster, namespace string) ([]spec.Cluster, error) {
	registered, err := e.env.Registered(ctx, cluster, namespace)
	if err != nil {
		return nil, err
	}
	var configured []spec.Cluster
	// A controller that nests runs the generators itself, and knows only its Secrets.
	if cluster == "" && !e.root.Engine.Nests() {
		configured = e.env.Configured()
	}
	byName := map[string]spec.Cluster{}
	for _, known := range slices.Concat(registered, e.facts.clusters[cluster]) {
		byName[known.Name] = known
	}
	for _, own := range configured {
		if known, found := byName[own.Name]; found {
			own = known.Over(own)
		}
		byName[own.Name] = own
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b spec.Cluster) int { return cmp.Compare(a.Name, b.Name) }), nil
}

// destination returns the cluster that an application's objects go to. "In-cluster" is the
// cluster that the application's parent delivers to, which n.Cluster holds when this is called.
func (e *expander) destination(ctx context.Context, n *draftNode) (string, error) {
	destination := n.Spec.Destination
	here := n.Cluster
	if destination.IsHome() {
		return here, nil
	}
	matches := func(cluster spec.Cluster) bool {
		return cluster.Name == destination.Name || spec.SameServer(cluster.Server, destination.Server)
	}
	configured := e.env.Configured()
	if i := slices.IndexFunc(configured, matches); i >= 0 {
		return e.nameOf(configured[i], ""), nil
	}
	names := []string{spec.HomeClusterName}
	for _, where := range slices.Compact([]string{here, ""}) {
		known, err := e.clustersIn(ctx, where, n.Identity.Namespace)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(known, matches); i >= 0 {
			return e.nameOf(known[i], where), nil
		}
		for _, cluster := range known {
			names = append(names, cluster.Name)
		}
	}
	wanted := cmp.Or(destination.Name, destination.Server)
	if e.env.IsOffline() {
		return wanted, nil
	}
	return "", hint.With(fmt.Errorf("the destination %s is not a known cluster", wanted),
		"Add it to the provider's clusters, or name one of: %s.", strings.Join(union(names, nil), ", "))
}

// nameOf returns the name under which a cluster is connected to. The provider's own
// entry for its server wins, since it has the credentials.
func (e *expander) nameOf(cluster spec.Cluster, knownIn string) string {
	if cluster.IsHome() {
		return knownIn
	}
	configured := e.env.Configured()
	if slices.ContainsFunc(configured, func(own spec.Cluster) bool { return own.Name == cluster.Name }) {
		return cluster.Name
	}
	for _, own := range configured {
		if spec.SameServer(own.Server, cluster.Server) {
			return own.Name
		}
	}
	return cluster.Name
}
