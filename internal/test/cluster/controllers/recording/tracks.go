package recording

import "slices"

const annotations = "metadata.annotations."

// Track is the part of an object that one loop of a controller writes.
type Track struct {
	name string
	// literal fields are recorded with their values, and filled ones as Filled.
	literal, filled []string
	hasConditions   bool
	// isOutcome finds the first frame after the opening. If it is nil, there is no opening.
	isOutcome func(Frame) bool
}

// Argo CD's tracks. An Application has two, which its controller writes side by side.
var (
	Comparison = Track{
		name: "comparison", hasConditions: true,
		literal: []string{annotations + "argocd.argoproj.io/refresh", "status.sync.status", "status.health.status"},
		filled:  []string{"status.sync.revision", "status.sync.revisions", "status.resources", "status.reconciledAt"},
	}
	Operation = Track{
		name:    "operation",
		literal: []string{"status.operationState.phase", "status.operationState.message"},
		filled: []string{
			"operation", "status.history", "status.operationState.operation", "status.operationState.syncResult",
			"status.operationState.startedAt", "status.operationState.finishedAt", "status.operationState.retryCount",
		},
		isOutcome: func(f Frame) bool { return f.Fields["status.operationState.message"] != nil },
	}
	ApplicationSet = Track{
		name: "applicationset", hasConditions: true,
		literal: []string{annotations + "argocd.argoproj.io/application-set-refresh"},
		filled:  []string{"status.resources"},
	}
)

// Flux's tracks, one for each kind.
var (
	GitRepository  = fluxTrack("gitrepository", "status.artifact")
	HelmRepository = fluxTrack("helmrepository", "status.artifact")
	OCIRepository  = fluxTrack("ocirepository", "status.artifact")
	HelmChart      = fluxTrack("helmchart", "status.artifact", "status.observedChartName",
		"status.observedSourceArtifactRevision")
	Kustomization = fluxTrack("kustomization", "status.lastAppliedRevision", "status.lastAttemptedRevision",
		"status.inventory")
	HelmRelease = fluxTrack("helmrelease",
		"status.lastHandledForceAt", "status.lastHandledResetAt", "status.helmChart", "status.storageNamespace",
		"status.history", "status.inventory",
		"status.lastAttemptedGeneration", "status.lastAttemptedRevision", "status.lastAttemptedConfigDigest",
		"status.lastAttemptedReleaseAction",
		"status.failures", "status.installFailures", "status.upgradeFailures")
)

func fluxTrack(name string, filled ...string) Track {
	return Track{
		name: name, hasConditions: true,
		filled: slices.Concat(filled, []string{"status.observedGeneration", "status.lastHandledReconcileAt"}),
		isOutcome: func(f Frame) bool {
			return slices.ContainsFunc(f.Conditions, func(c Condition) bool {
				isDecided := c.Status == "True" || c.Status == "False"
				return isDecided && slices.Contains([]string{"Ready", "Healthy", "Released"}, c.Type)
			})
		},
	}
}
