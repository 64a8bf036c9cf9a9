package appset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func (g *generation) clusterRows(ctx context.Context, at string, generator spec.ClustersGenerator) ([]row, error) {
	clusters, err := g.env.Clusters(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	byName := func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) }
	var rows []row
	hasRegistered := false
	for _, cluster := range slices.SortedFunc(slices.Values(clusters), byName) {
		matches := !cluster.Implicit && generator.Selector.Matches(cluster.Labels)
		if generator.Selector.IsEmpty() || matches {
			rows = append(rows, row{"cluster " + cluster.Name, g.clusterParameters(cluster)})
			hasRegistered = hasRegistered || matches
		}
	}
	if !hasRegistered && !g.env.KnowsAllClusters() {
		g.noteUnknownClusters(at)
	}
	if err := g.addValues(at, rows, generator.Values); err != nil {
		return nil, err
	}
	if !generator.FlatList {
		return rows, nil
	}
	all := make([]any, len(rows))
	for i, row := range rows {
		all[i] = row.parameters
	}
	return []row{{"flatList", parameters{"clusters": all}}}, nil
}

// noteUnknownClusters notes one gap for a set, however many of its generators lack clusters.
func (g *generation) noteUnknownClusters(at string) {
	const reason = "its clusters are not known, so their applications are not generated"
	if !slices.ContainsFunc(g.gaps, func(noted gap.Gap) bool { return noted.Reason == reason }) {
		g.gaps = append(g.gaps, gap.Gap{
			Part: at, Reason: reason, Remedy: "Give Argo CD's cluster Secrets with --clusters FILE.",
		})
	}
}

func (g *generation) clusterParameters(cluster Cluster) parameters {
	result := parameters{
		"name": cluster.Name, "nameNormalized": normalize(cluster.Name),
		"server": cluster.Server, "project": cluster.Project,
	}
	if cluster.Implicit {
		return result
	}
	metadata := parameters{}
	if len(cluster.Labels) > 0 {
		metadata["labels"] = maps.Clone(cluster.Labels)
	}
	if len(cluster.Annotations) > 0 {
		metadata["annotations"] = maps.Clone(cluster.Annotations)
	}
	result["metadata"] = metadata
	if g.set.GoTemplate {
		return result
	}
	return legacyParameters(result)
}
