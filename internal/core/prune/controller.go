package prune

import (
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// byController foretells what Argo CD or Flux does with an object. Their rules hold, and not the provider's.
func (s Situation) byController(item record.Item) Decision {
	path := item.Paths[0]
	policy := s.Applications.Nearest(path).Policy
	withApplication := s.Destroy || s.Applications[path].Gone
	reason := s.applicationStays(path, item.AppliedBy)
	switch {
	case reason != "":
	case item.AppliedBy == spec.ArgoCD:
		reason = sparedByArgoCD(item, policy, withApplication)
		if reason != "" && !withApplication && s.Undo == nil && item.Role != record.Hooked && item.GroupKind() != object.CRD {
			// The Application still has it, and a later prune or its deletion takes it along.
			return Decision{Item: item, Action: Leave, Reason: reason}
		}
	case item.Release.Object != "":
		if IsKeptByHelm(item) {
			reason = "Helm keeps the CRDs in crds/, and what has the annotation helm.sh/resource-policy: keep"
		}
	case item.Markers.FluxKeep:
		reason = "it has kustomize.toolkit.fluxcd.io/prune: disabled"
	case !withApplication && !policy.Prune:
		reason = "pruning is off"
	}
	switch {
	case reason != "":
		return Decision{Item: item, Action: Orphan, Reason: reason}
	case IsGuarded(item, policy):
		reason = item.AppliedBy.Title() + " deletes it, with all that it holds, whatever sync_policy.delete_data and delete_crds say"
	case item.AppliedBy == spec.ArgoCD && spec.IsNodeKind(item.GroupKind()) && !s.isExpanded(path+"/"+item.Name):
		reason = "Argo CD deletes it, and may delete what it has applied, which the plan does not show"
	case item.AppliedBy == spec.Flux && item.Role != record.Hooked && isAskedToStay(item, policy, withApplication):
		reason = "Flux deletes it, whatever sync_policy.prune and Argo CD's sync options say"
	}
	return Decision{Item: item, Action: Delete, Reason: reason}
}

func (s Situation) isExpanded(path string) bool {
	application, found := s.Applications[path]
	return found && !application.Spared
}

// isAskedToStay reports whether the direct engine would keep an object.
func isAskedToStay(item record.Item, policy spec.Policy, withApplication bool) bool {
	action, _ := Situation{Destroy: withApplication}.markers("it", item.Markers, policy)
	return action != Delete
}

// applicationStays says why the controller is not asked to delete the objects of an application that goes, if it is not.
func (s Situation) applicationStays(path string, engine spec.Engine) string {
	if reason := s.releasedWith(path); reason != "" {
		return reason
	}
	for child := range s.leaving(path) {
		application, parent := s.Applications[child], s.Applications[record.Parent(child)]
		if action, reason := s.markers("its application "+child, application.Markers, s.Applications.Nearest(record.Parent(child)).Policy); action != Delete {
			return reason
		}
		if engine == spec.ArgoCD && !application.Cascades && !application.IsSet() && !parent.IsSet() {
			return "its application " + child + " lacks the finalizer " + spec.ArgoCDFinalizer
		}
	}
	root, _, _ := strings.Cut(path, "/")
	if option := refusal("Delete", s.Applications[root].Policy.SyncOptions, nil); s.Destroy && option != "" {
		return "its application " + root + " has the sync option " + option
	}
	return ""
}

func sparedByArgoCD(item record.Item, policy spec.Policy, withApplication bool) string {
	verb := "Prune"
	if withApplication {
		verb = "Delete"
	}
	switch option := refusal(verb, item.Markers.SyncOptions, policy.SyncOptions); {
	case item.GroupKind() == object.CRD:
		return "Argo CD deletes no CRD"
	case option != "":
		return "it has the sync option " + option
	case withApplication && item.Markers.Keep:
		return "it has the annotation helm.sh/resource-policy: keep"
	case !withApplication && !policy.Prune:
		return "pruning is off"
	}
	return ""
}

// IsKeptByHelm reports whether an object outlives its release.
func IsKeptByHelm(item record.Item) bool {
	// Many charts have a templates/crds/, or a subchart of that name.
	return item.Markers.Keep || item.IsInCRDsDirectory() && !strings.Contains("/"+item.File, "/templates/")
}
