package tree

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

// facts are the APIs and the clusters that a tree itself brings, by the cluster they are applied to.
// They only grow, so the passes come to an end.
type facts struct {
	apis     map[string][]string
	clusters map[string][]spec.Cluster
}

// learn adds what a draft renders, and reports whether any of it was new.
func (f *facts) learn(draft *Draft) (hasNew bool) {
	for _, n := range draft.nodes {
		for _, manifest := range n.manifests {
			isNew := f.add(n.Cluster, manifest)
			hasNew = hasNew || isNew
		}
	}
	return hasNew
}

// add notes the APIs of a CRD, or the cluster that a Secret registers, and reports whether that was new.
// destination is the cluster that the object is applied to.
func (f *facts) add(destination string, manifest object.Manifest) (isNew bool) {
	if f.apis == nil {
		f.apis = map[string][]string{}
		f.clusters = map[string][]spec.Cluster{}
	}
	if definition, isCRD := object.DefinitionOf(manifest.Unstructured); isCRD {
		before := len(f.apis[destination])
		f.apis[destination] = union(f.apis[destination], definition.APIVersions())
		isNew = len(f.apis[destination]) > before
	}
	cluster, isCluster := spec.ClusterFromSecret(manifest.Unstructured)
	sameName := func(known spec.Cluster) bool { return known.Name == cluster.Name }
	if isCluster && !slices.ContainsFunc(f.clusters[destination], sameName) {
		f.clusters[destination] = append(f.clusters[destination], cluster)
		isNew = true
	}
	return isNew
}

func (f *facts) extend(cluster string, capabilities render.Capabilities) render.Capabilities {
	capabilities.APIVersions = union(capabilities.APIVersions, f.apis[cluster])
	return capabilities
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Definitions returns the kinds that the draft's CRDs add, by cluster.
func (d *Draft) Definitions() map[string][]object.Definition {
	definitions := map[string][]object.Definition{}
	for _, n := range d.nodes {
		for _, manifest := range n.manifests {
			if definition, isCRD := object.DefinitionOf(manifest.Unstructured); isCRD {
				definitions[n.Cluster] = append(definitions[n.Cluster], definition)
			}
			definitions[n.Cluster] = append(definitions[n.Cluster], object.ImpliedDefinitions(manifest.Unstructured)...)
		}
	}
	return definitions
}
