// Package health judges whether an object is ready, in Argo CD's words. The user's check decides, or else the rule
// of the kind. Without either, kstatus judges a built-in kind, and the conventions of operators a custom one.
// Degraded fails an apply at once, so it is only for what does not recover by itself.
package health

import (
	"slices"
	"strings"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Status is the health of an object or an application.
type Status string

// The statuses, from best to worst.
const (
	Healthy     Status = "Healthy"
	Suspended   Status = "Suspended"
	Progressing Status = "Progressing"
	Missing     Status = "Missing"
	Degraded    Status = "Degraded"
)

var bySeverity = []Status{Healthy, Suspended, Progressing, Missing, Degraded}

// Worse returns the more severe of two statuses.
func Worse(a, b Status) Status {
	return bySeverity[max(0, slices.Index(bySeverity, a), slices.Index(bySeverity, b))]
}

// IsSettled reports whether there is nothing to wait for.
func (s Status) IsSettled() bool { return s == Healthy || s == Suspended }

// Result is a status and the reason for it.
type Result struct {
	Status Status
	Reason string
}

// Unreported is the result for a custom resource of a kind that gets a status, while it has none.
// Its operator may not be installed yet, so an apply waits for it only briefly.
var Unreported = Result{Progressing, "its operator has not reported on it"}

// Facts are what a rule needs to know beyond its object.
type Facts struct {
	// BindsOnFirstUse reports whether a StorageClass waits for a claim's first consumer.
	BindsOnFirstUse func(storageClass string) bool
	// Checks come before every built-in rule.
	Checks Checks
}

// Of returns the health of a live object.
func Of(live *unstructured.Unstructured, facts Facts) Result {
	if live.GetAnnotations()["argocd.argoproj.io/ignore-healthcheck"] == "true" {
		return Result{Healthy, "its health is ignored"}
	}
	// The outcome of a Job stands while its TTL removes it.
	if live.GetDeletionTimestamp() != nil && !RunsOnce(live) {
		return Result{Progressing, "it is being deleted"}
	}
	if own, found := facts.Checks.byKind[object.KindOf(live)]; found {
		return own.judge(live)
	}
	var result Result
	if judge := ruleFor(live); judge != nil {
		result = judge(live, facts)
	}
	switch {
	case result.Status == "":
		return byKstatus(live)
	case result.Status == Progressing && lacksOperator(live):
		return Unreported
	}
	return result
}

// lacksOperator reports whether live is a custom resource whose status nobody has written. A run is awaited all the
// same, since what follows it depends on its outcome.
func lacksOperator(live *unstructured.Unstructured) bool {
	return isCustom(live) && !hasWrittenStatus(live) && !runsToAnEnd(live)
}

// hasWrittenStatus is false for a status that is only the default of its CRD, such as "phase: Pending".
// No field manager holds a default.
func hasWrittenStatus(live *unstructured.Unstructured) bool {
	if len(statusOf(live)) == 0 {
		return false
	}
	managers := live.GetManagedFields()
	return len(managers) == 0 || slices.ContainsFunc(managers, func(manager metav1.ManagedFieldsEntry) bool {
		_, holdsStatus := field.SetOf(manager).At(field.Names("status"))
		return holdsStatus
	})
}

func isCustom(live *unstructured.Unstructured) bool {
	return !object.IsBuiltIn(object.KindOf(live).Group)
}

func byKstatus(live *unstructured.Unstructured) Result {
	computed, err := status.Compute(live)
	if err != nil {
		// A custom resource is free to give its status another shape.
		return Result{Healthy, "its status does not follow the conventions"}
	}
	switch computed.Status {
	case status.CurrentStatus:
		return Result{Healthy, computed.Message}
	case status.FailedStatus:
		return Result{Degraded, computed.Message}
	}
	// The words of kstatus read like a stuck deletion, and mean that the new pods have not yet replaced the old.
	return Result{Progressing, strings.Replace(computed.Message, "Pending termination", "Old pods still running", 1)}
}
