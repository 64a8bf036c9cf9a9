package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// ExpectClusters tells the fleet where the Secrets of a record's clusters were.
func (r Reader) ExpectClusters(rec *record.Record) {
	for name, known := range rec.Clusters {
		for _, namespace := range known.Namespaces {
			r.Clusters.Fleet.Expect(name, namespace)
		}
	}
}

// Discover reads the APIs of the items' clusters again if they lack a kind.
// It also fixes the capabilities of those clusters for the run, so it has to come before the first write.
func (r Reader) Discover(ctx context.Context, items []record.Item) error {
	started := time.Now()
	for _, item := range items {
		client, err := r.Clusters.Client(ctx, item.Cluster)
		if errors.Is(err, cluster.ErrUnknownCluster) {
			continue
		}
		if err != nil {
			return err
		}
		_, err = client.FreshResource(ctx, item.GroupVersionKind(), started)
		if err != nil && !errors.Is(err, cluster.ErrNotServed) {
			return err
		}
	}
	return nil
}

// Identify returns the home cluster and the clusters of items, by name. An unknown cluster has no identity.
func (r Reader) Identify(ctx context.Context, items []record.Item) (map[string]record.Cluster, error) {
	names := map[string]bool{cluster.Home: true}
	for _, item := range items {
		names[item.Cluster] = true
	}
	clusters := map[string]record.Cluster{}
	for name := range names {
		known := record.Cluster{Namespaces: r.Clusters.Fleet.Expected(name)}
		client, err := r.Clusters.Client(ctx, name)
		if err == nil {
			known.Host = client.Host
			known.Identity, err = client.Identity(ctx)
		}
		if err != nil && !errors.Is(err, cluster.ErrUnknownCluster) {
			return nil, err
		}
		clusters[name] = known
	}
	return clusters, nil
}

// UpdateHosts gives a record's clusters their present addresses, which state then remembers. now is from Identify.
func UpdateHosts(rec *record.Record, now map[string]record.Cluster) {
	for name, known := range rec.Clusters {
		if now[name].Identity != "" {
			known.Host = now[name].Host
			rec.Clusters[name] = known
		}
	}
}

// ClusterWarnings names the destinations that are no longer the clusters that a record has, and what a cluster
// could not show. now is from Identify.
func ClusterWarnings(rec *record.Record, now map[string]record.Cluster, snapshot *Snapshot) []string {
	warnings := snapshot.conversionWarnings()
	for _, name := range slices.Sorted(maps.Keys(now)) {
		was, is := rec.Clusters[name].Identity, now[name].Identity
		isReplaced := was != "" && is != "" && was != is
		switch {
		case snapshot.IsUnknownCluster(name) && rec.Engine.Delegates():
			// The plan has a warning of its own for a controller's destination.
		case snapshot.IsUnknownCluster(name):
			warnings = append(warnings, fmt.Sprintf("The provider no longer knows the cluster %s. "+
				"Its objects are not checked, and those that leave the plan are left there, not deleted.", name))
		case isReplaced && name != cluster.Home:
			warnings = append(warnings, fmt.Sprintf("The destination %s was the cluster %s and is now %s. "+
				"Its objects are planned as new there, and nothing is deleted on the first.", name, was, is))
		}
	}
	return warnings
}
