package prune

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// byMarkers applies a policy, and the markers of the subject: an object, or the application that it goes with.
func byMarkers(subject string, markers object.Markers, policy spec.Policy, isDestroy bool) (Action, string) {
	if !isDestroy {
		if !policy.Prune {
			return Leave, "pruning is off (sync_policy.prune, or a set's applicationsSync)"
		}
		if option := refusal("Prune", markers.SyncOptions, policy.SyncOptions); option != "" {
			return Leave, subject + " has the sync option " + option
		}
	}
	// An object's own Delete=false holds for a prune too. The application's holds only for a destroy.
	var inherited []string
	if isDestroy {
		inherited = policy.SyncOptions
	}
	if option := refusal("Delete", markers.SyncOptions, inherited); option != "" {
		return Orphan, subject + " has the sync option " + option
	}
	if markers.Keep {
		return Orphan, subject + " has the annotation helm.sh/resource-policy: keep"
	}
	return Delete, ""
}

// refusal returns the option that forbids the verb, if any. An object's own option
// beats its application's. "confirm" forbids too, since nobody is there to confirm.
func refusal(verb string, own, inherited []string) string {
	for _, option := range slices.Concat(own, inherited) {
		switch option {
		case verb + "=false", verb + "=confirm":
			return option
		case verb + "=true":
			return ""
		}
	}
	return ""
}

// IsKept reports whether an object's markers ask for it to outlive its application.
func IsKept(markers object.Markers) bool {
	return markers.Keep || refusal("Delete", markers.SyncOptions, nil) != ""
}
