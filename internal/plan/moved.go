package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// predecessorWarnings say what a move from another provider's resource does to the objects that are there.
func predecessorWarnings(t *tree.Tree, memory Memory) (warnings []tree.Warning) {
	from := memory.Predecessor
	if from == (owner.Predecessor{}) {
		return nil
	}
	warn := func(code warncode.Code, format string, args ...any) {
		warnings = append(warnings, tree.Warning{Path: t.Root.Name(), Code: code, Detail: fmt.Sprintf(format, args...)})
	}
	isItsRelease := func(node *tree.Node) bool { return hasRelease(node, from) }
	switch {
	case hasObject(t, from) || slices.ContainsFunc(t.Nodes, isItsRelease):
		warn(warncode.MoveIn, "It takes over %s, and updates its objects in place.%s", from, aboutHistory(from))
	case from.Release != "":
		warn(warncode.MoveOtherRelease, "This was %s. "+
			"A chart that names its objects after the release would be installed a second time, "+
			"without the first one's data. Set helm.release_name = %q and destination.namespace = %q.",
			from, from.Release, from.Namespace)
	default:
		warn(warncode.MoveLacksObject, "They do not render %s.", from)
	}
	if memory.Inheritance.Keys == nil {
		warn(warncode.MoveNotCompared, "No refresh has found %s, in the home cluster or in the "+
			"provider's clusters. So every object is shown as new, and what the sources lack stays, with no owner. "+
			"Check the connection and that Helm's history is still there, and plan with a refresh.", from)
	}
	return warnings
}

// aboutHistory returns the sentences on what a move leaves of a Helm release, or "" for any other predecessor.
func aboutHistory(from owner.Predecessor) string {
	if from.Release == "" {
		return ""
	}
	return fmt.Sprintf(" After the apply, delete Helm's history, or helm uninstall would still delete the objects: "+
		"`kubectl --namespace %s delete secret --selector owner=helm,name=%s`", from.Namespace, from.Release)
}

// hasObject reports whether a tree has a predecessor that is one object.
func hasObject(t *tree.Tree, from owner.Predecessor) bool {
	return slices.ContainsFunc(t.Objects, func(obj *tree.Object) bool { return from.Is(obj.ID) })
}

// hasRelease reports whether one of an application's sources has the name and the namespace of a Helm release.
func hasRelease(node *tree.Node, from owner.Predecessor) bool {
	return slices.ContainsFunc(node.Spec.Sources, func(src spec.Source) bool {
		helm := cmp.Or(src.Helm, &spec.Helm{})
		name := cmp.Or(helm.ReleaseName, node.Spec.Name)
		namespace := cmp.Or(helm.Namespace, node.Spec.Destination.DefaultNamespace())
		return name == from.Release && namespace == from.Namespace
	})
}
