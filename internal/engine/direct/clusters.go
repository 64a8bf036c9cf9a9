package direct

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// expectClusters tells the fleet where the Secrets of a record's clusters were.
func (e *Engine) expectClusters(rec *record.Record) {
	for name, known := range rec.Clusters {
		for _, namespace := range known.Namespaces {
			e.clusters.Expect(name, namespace)
		}
	}
}

// discoverAll makes sure that the clusters of items are known afresh if they lack a
// kind. It also fixes their capabilities for the run, before the first write.
func (e *Engine) discoverAll(ctx context.Context, items []record.Item) error {
	started := time.Now()
	for _, item := range items {
		client, err := e.clusters.Client(ctx, item.Cluster)
		if errors.Is(err, cluster.ErrUnknownCluster) {
			continue
		} else if err != nil {
			return err
		}
		if _, err := client.FreshResource(ctx, item.GroupVersionKind(), started); err != nil && !errors.Is(err, cluster.ErrNotServed) {
			return err
		}
	}
	return nil
}

// identify returns the home cluster and the known clusters of items.
func (e *Engine) identify(ctx context.Context, items []record.Item) (map[string]record.Cluster, error) {
	names := map[string]bool{cluster.Home: true}
	for _, item := range items {
		names[item.Cluster] = true
	}
	clusters := map[string]record.Cluster{}
	for name := range names {
		known := record.Cluster{Namespaces: e.clusters.Expected(name)}
		client, err := e.clusters.Client(ctx, name)
		if err == nil {
			known.Identity, err = client.Identity(ctx)
		}
		if err != nil && !errors.Is(err, cluster.ErrUnknownCluster) {
			return nil, err
		}
		clusters[name] = known
	}
	return clusters, nil
}

// clusterWarnings names the destinations that are no longer the clusters they were.
func (e *Engine) clusterWarnings(ctx context.Context, rec *record.Record, s *survey) ([]string, error) {
	now, err := e.identify(ctx, rec.Items())
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		switch was, is := rec.Clusters[name].Identity, now[name].Identity; {
		case s.unknown[name] && rec.Engine != spec.Direct:
			// The plan says so.
		case s.unknown[name]:
			warnings = append(warnings, fmt.Sprintf("The provider no longer knows the cluster %s. Its objects are not checked, and those that leave the plan are left there, not deleted.", name))
		case name != cluster.Home && was != "" && is != "" && was != is:
			warnings = append(warnings, fmt.Sprintf("The destination %s was the cluster %s and is now %s. Its objects are planned as new there, and nothing is deleted on the first.", name, was, is))
		}
	}
	return warnings, nil
}

// reaching returns the context for the requests about a resource that has one of these engines.
func reaching(ctx context.Context, engines ...spec.Engine) context.Context {
	if slices.Contains(engines, spec.ArgoCD) {
		return cluster.WithOptionalDestinations(ctx)
	}
	return ctx
}
