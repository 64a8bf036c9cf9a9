package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// predecessorWarnings say what a move does to the objects that are there.
func predecessorWarnings(t *tree.Tree, from owner.Predecessor) []tree.Warning {
	if from == (owner.Predecessor{}) {
		return nil
	}
	warning := tree.Warning{Path: t.Root.Name(), Summary: "This moves in", Detail: fmt.Sprintf(
		"It takes over %s. The plan shows objects as new, and the apply updates those that exist in place. What the sources do not render stays, with no owner.", from)}
	switch {
	case continues(t, from):
	case from.Release != "":
		warning.Summary, warning.Detail = "The sources have another release", fmt.Sprintf(
			"This was %s. A chart that names its objects after the release would be installed a second time, without the first one's data. "+
				"Set helm.release_name = %q and destination.namespace = %q.", from, from.Release, from.Namespace)
	default:
		warning.Summary, warning.Detail = "The sources lack the moved object", fmt.Sprintf("They do not render %s. It stays in the cluster, with no owner.", from)
	}
	return []tree.Warning{warning}
}

// continues reports whether a tree has the predecessor's object or release, in any cluster.
func continues(t *tree.Tree, from owner.Predecessor) bool {
	if from.Release == "" {
		return slices.ContainsFunc(t.Objects, func(obj *tree.Object) bool {
			id := obj.ID
			id.Cluster = ""
			return id == from.Object
		})
	}
	for _, node := range t.Nodes {
		for _, source := range node.Spec.Sources {
			helm := cmp.Or(source.Helm, &spec.Helm{})
			if cmp.Or(helm.ReleaseName, node.Spec.Name) == from.Release && cmp.Or(helm.Namespace, node.Spec.Destination.DefaultNamespace()) == from.Namespace {
				return true
			}
		}
	}
	return false
}
