package prune

import (
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// departure is an object that leaves, and that a controller applies.
type departure struct {
	item   record.Item
	policy spec.Policy
	// withApplication reports that the object's whole application goes. Otherwise the object is pruned.
	withApplication bool
	// isUndo reports that a failed apply is taken back.
	isUndo bool
	// isExpanded reports that the object is an Application or a set whose own objects the plan shows.
	isExpanded bool
}

// byController foretells what a controller does with an object. The controller's rules hold, and not the provider's.
func (s Situation) byController(item record.Item) Decision {
	rules := controllers[item.AppliedBy]
	path := item.Paths[0]
	if reason := s.applicationStays(path, rules); reason != "" {
		return Decision{Item: item, Action: Orphan, Reason: reason}
	}
	child, isKnown := s.Applications[path+"/"+item.Name]
	d := departure{
		item:            item,
		policy:          s.Applications.Nearest(path).Policy,
		withApplication: s.Destroy || s.Applications[path].Gone,
		isUndo:          s.Undo != nil,
		isExpanded:      isKnown && !child.Spared,
	}
	action, reason := rules.decide(d)
	takesGuardedClaims := item.Markers.TakesClaims && !d.policy.DeleteData
	if action == Delete && (IsGuarded(item, d.policy) || takesGuardedClaims) {
		reason = item.AppliedBy.Title() +
			" deletes it, with all that it holds, whatever sync_policy.delete_data and delete_crds say"
	}
	return Decision{Item: item, Action: action, Reason: reason}
}

// applicationStays says why the controller is not asked to delete the objects of an application
// that goes. It returns "" if the controller is asked to.
func (s Situation) applicationStays(path string, rules controller) string {
	if reason := s.orphanedWith(path); reason != "" {
		return reason
	}
	for child := range s.leaving(path) {
		if action, reason := s.byApplicationMarkers(child); action != Delete {
			return reason
		}
		if reason := rules.outliveApplication(child, s.Applications); reason != "" {
			return reason
		}
	}
	if !s.Destroy {
		return ""
	}
	root, _, _ := strings.Cut(path, "/")
	return s.whyPolicyForbidsDelete(root)
}
