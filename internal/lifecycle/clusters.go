package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A connection that leads to another cluster than the one in state is far more often a wrong kubeconfig than a move.
// So it is an error, unless the cluster was re-created at the same address or allow_cluster_change is set.

// ConnectionAttribute is the provider's attribute for the home cluster, as Options.Unknown names it.
const ConnectionAttribute = "kubernetes"

// wrongCluster is the error for a connection, named by what, that no longer reaches the cluster in state.
func wrongCluster(what string, was, now record.Home) error {
	return hint.With(fmt.Errorf("it was applied to %s, and %s now reaches %s", was, what, now),
		"Nothing was changed. Correct the connection. If the other cluster is the one that you mean, "+
			"set allow_cluster_change = true on the provider, or GITOPS_ALLOW_CLUSTER_CHANGE=true, for one run. "+
			"Nothing is then deleted on the first.")
}

// checkSameHome refuses another home cluster. Credentials that may not identify a cluster leave only its address to go
// by. Then isThere tells a new address of the same cluster from another cluster.
func checkSameHome(was, now record.Home, isThere func() (bool, error)) error {
	if was.Host == "" || was.HasAddressOf(now) {
		return nil
	}
	isSame := was.Identity == now.Identity
	if was.Identity == "" || now.Identity == "" {
		var err error
		if isSame, err = isThere(); err != nil {
			return err
		}
	}
	if isSame {
		return nil
	}
	return wrongCluster("the provider", was, now)
}

// checkSameDestinations refuses a destination whose name leads to another cluster at another address. Where a cluster
// cannot be identified, isThere tells whether a new address is still the same cluster's.
func checkSameDestinations(recorded, found map[string]record.Cluster, isThere func(name string) (bool, error)) error {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		was, now := recorded[name].Home(), found[name].Home()
		if was.HasAddressOf(now) {
			continue
		}
		isSame := !was.Differs(now)
		isUnidentified := was.Identity == "" || now.Identity == ""
		if isUnidentified && was.Host != "" && now.Host != "" {
			var err error
			if isSame, err = isThere(name); err != nil {
				return err
			}
		}
		if !isSame {
			return wrongCluster("the destination "+name, was, now)
		}
	}
	return nil
}

// hasObjectsOn reports whether a destination has one of the objects that state counts to it, or state counts none.
func hasObjectsOn(ctx context.Context, s *shared, memory plan.Memory, name string) (bool, error) {
	hasNone := true
	for _, item := range memory.Items {
		if item.Cluster != name || item.Role != record.Rendered {
			continue
		}
		hasNone = false
		named := &unstructured.Unstructured{}
		named.SetGroupVersionKind(item.GroupVersionKind())
		named.SetName(item.Name)
		live, err := s.run.Live(ctx, item.ID, named)
		if err != nil {
			return false, err
		}
		// A controller's workloads have no owner mark.
		if live != nil && (item.IsDelegated() || owner.IsMarked(live, memory.ID)) {
			return true, nil
		}
	}
	return hasNone, nil
}

// checkClusters refuses to refresh or destroy an instance through a connection that reaches the wrong cluster.
func checkClusters(ctx context.Context, s *shared, prior Instance) error {
	memory := prior.State.Memory
	mayBeRecreated := slices.Contains(s.options.Unknown, ConnectionAttribute)
	if s.options.AllowClusterChange || mayBeRecreated || memory.Home.Host == "" {
		return nil
	}
	home, err := s.engine.Home(ctx)
	if err != nil {
		return err
	}
	err = checkSameHome(memory.Home, home, func() (bool, error) {
		if prior.ID == "" || memory.Bootstrapped {
			// There is no record to look for.
			return true, nil
		}
		rec, err := s.run.Record(ctx, prior.ID)
		return rec != nil && rec.Instance == prior.InstanceID, err
	})
	if err != nil || memory.Home.Differs(home) {
		return err
	}
	destinations := maps.Clone(memory.Clusters)
	delete(destinations, cluster.Home)
	if len(destinations) == 0 || len(s.options.Unknown) > 0 {
		return nil
	}
	found, err := s.engine.Locate(ctx, memory.Engine, destinations)
	if err != nil {
		return err
	}
	return checkSameDestinations(destinations, found, func(name string) (bool, error) {
		return hasObjectsOn(ctx, s, memory, name)
	})
}

// checkPlannedClusters is checkClusters for a plan, which may have had no refresh, and which is made again at apply.
// It passes over the destinations that a Secret registers, since the same apply may have replaced those.
func checkPlannedClusters(ctx context.Context, s *shared, prior Instance, remembered plan.Memory) error {
	remembered.Clusters = maps.Clone(remembered.Clusters)
	maps.DeleteFunc(remembered.Clusters, func(name string, _ record.Cluster) bool {
		return !s.run.Clusters.IsConfigured(name)
	})
	prior.State.Memory = remembered
	return checkClusters(ctx, s, prior)
}
