package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// predecessorWarnings say what a move from another provider's resource does to the objects that are there.
func predecessorWarnings(t *tree.Tree, from owner.Predecessor) []tree.Warning {
	if from == (owner.Predecessor{}) {
		return nil
	}
	warning := tree.Warning{Path: t.Root.Name()}
	switch {
	case hasObject(t, from.Object) || hasRelease(t, from):
		warning.Summary = "This moves in"
		warning.Detail = fmt.Sprintf("It takes over %s. "+
			"The plan shows objects as new, and the apply updates those that exist in place. "+
			"What the sources do not render stays, with no owner.", from)
	case from.Release != "":
		warning.Summary = "The sources have another release"
		warning.Detail = fmt.Sprintf("This was %s. "+
			"A chart that names its objects after the release would be installed a second time, "+
			"without the first one's data. Set helm.release_name = %q and destination.namespace = %q.",
			from, from.Release, from.Namespace)
	default:
		warning.Summary = "The sources lack the moved object"
		warning.Detail = fmt.Sprintf("They do not render %s. It stays in the cluster, with no owner.", from)
	}
	return []tree.Warning{warning}
}

// hasObject reports whether a tree has an object in any cluster.
func hasObject(t *tree.Tree, wanted object.ID) bool {
	return slices.ContainsFunc(t.Objects, func(obj *tree.Object) bool {
		id := obj.ID
		id.Cluster = ""
		return id == wanted
	})
}

// hasRelease reports whether a source of a tree has the name and the namespace of the predecessor's Helm release.
func hasRelease(t *tree.Tree, from owner.Predecessor) bool {
	for _, node := range t.Nodes {
		for _, src := range node.Spec.Sources {
			helm := cmp.Or(src.Helm, &spec.Helm{})
			name := cmp.Or(helm.ReleaseName, node.Spec.Name)
			namespace := cmp.Or(helm.Namespace, node.Spec.Destination.DefaultNamespace())
			if name == from.Release && namespace == from.Namespace {
				return true
			}
		}
	}
	return false
}
