package argocm

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/wildcard"
)

// Filter is resource.exclusions and resource.inclusions.
type Filter struct {
	Exclusions []Kinds `json:"exclusions,omitempty"`
	Inclusions []Kinds `json:"inclusions,omitempty"`
}

// Kinds is an entry of either. A list that is empty matches everything.
type Kinds struct {
	APIGroups []string `json:"apiGroups,omitempty"`
	Kinds     []string `json:"kinds,omitempty"`
	// Clusters are globs of servers' URLs.
	Clusters []string `json:"clusters,omitempty"`
}

// alwaysExcluded is what Argo CD passes over whatever its settings say.
var alwaysExcluded = []Kinds{
	{APIGroups: []string{"events.k8s.io", "metrics.k8s.io"}},
	{APIGroups: []string{""}, Kinds: []string{"Event"}},
	{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
}

// Excludes reports whether Argo CD neither applies nor prunes a kind in the cluster at server.
func (s Settings) Excludes(kind schema.GroupKind, server string) bool {
	return slices.ContainsFunc(s.Filters, func(filter Filter) bool { return filter.excludes(kind, server) })
}

func (f Filter) excludes(kind schema.GroupKind, server string) bool {
	isOfCluster := func(entry Kinds) bool { return matchesAny(entry.Clusters, server) }
	hasKind := func(entry Kinds) bool {
		isNamed := len(entry.Kinds) == 0 || slices.Contains(entry.Kinds, "*") || slices.Contains(entry.Kinds, kind.Kind)
		return isNamed && matchesAny(entry.APIGroups, kind.Group) && isOfCluster(entry)
	}
	if slices.ContainsFunc(alwaysExcluded, hasKind) || slices.ContainsFunc(f.Exclusions, hasKind) {
		return true
	}
	// Inclusions restrict only the clusters that they are for.
	return slices.ContainsFunc(f.Inclusions, isOfCluster) && !slices.ContainsFunc(f.Inclusions, hasKind)
}

func matchesAny(patterns []string, name string) bool {
	matchesName := func(pattern string) bool { return wildcard.Matches(pattern, name) }
	return len(patterns) == 0 || slices.ContainsFunc(patterns, matchesName)
}
