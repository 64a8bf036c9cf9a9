package cli

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
)

var clusterLabel = regexp.MustCompile(spec.SecretTypeLabel + `["']?: *["']?` + spec.ClusterSecretType)

// mentionsCluster reports whether a text, which may be a template, looks as if it states a cluster Secret.
func mentionsCluster(text []byte) bool {
	return bytes.Contains(text, []byte(spec.SecretTypeLabel)) && clusterLabel.Match(text)
}

// clustersIn returns the clusters of the Secrets among manifests, apart from those whose name is encrypted.
func clustersIn(manifests []object.Manifest) (clusters []spec.Cluster) {
	for _, manifest := range manifests {
		cluster, isCluster := spec.ClusterFromSecret(manifest.Unstructured)
		if isCluster && manifest.Object["sops"] == nil {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// clustersOfSecrets is clustersIn for manifests as they are written. It passes over what a render would refuse.
func clustersOfSecrets(manifests []object.Manifest) []spec.Cluster {
	secrets := slices.DeleteFunc(slices.Clone(manifests), func(m object.Manifest) bool {
		return object.KindOf(m.Unstructured) != object.Secret
	})
	if _, err := admit.Manifests(secrets); err != nil {
		return nil
	}
	return clustersIn(secrets)
}

// renderedClusters returns the clusters of the Secrets that some roots render.
func renderedClusters(roots []*root) (clusters []spec.Cluster) {
	for _, r := range roots {
		if r.rendering != nil {
			clusters = append(clusters, clustersIn(manifestsOf(r.rendering.Tree))...)
		}
	}
	return clusters
}

// lastByName sorts clusters by name, and keeps the last of each.
func lastByName(clusters []spec.Cluster) []spec.Cluster {
	clusters = slices.Clone(clusters)
	slices.Reverse(clusters)
	slices.SortStableFunc(clusters, func(a, b spec.Cluster) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(clusters, func(a, b spec.Cluster) bool { return a.Name == b.Name })
}
