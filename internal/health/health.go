// Package health judges whether an object is ready, in Argo CD's words. kstatus
// decides, except for the kinds where its answer is not the one an apply needs.
package health

import (
	"slices"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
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

// Facts are what a rule needs to know beyond its object.
type Facts struct {
	// BindsOnFirstUse reports whether a StorageClass waits for a claim's first consumer.
	BindsOnFirstUse func(storageClass string) bool
}

// A rule returns the zero Result to leave the object to kstatus.
type rule func(live *unstructured.Unstructured, facts Facts) Result

var rules = map[schema.GroupKind]rule{
	{Group: "apps", Kind: "Deployment"}: deployment,
	{Group: "apps", Kind: "DaemonSet"}:  daemonSet,
	{Group: "batch", Kind: "Job"}:       job,
	{Kind: "PersistentVolumeClaim"}:     claim,
	{Kind: "Pod"}:                       pod,
}

// Of returns the health of a live object.
func Of(live *unstructured.Unstructured, facts Facts) Result {
	if judge := rules[live.GroupVersionKind().GroupKind()]; judge != nil {
		if result := judge(live, facts); result.Status != "" {
			return result
		}
	}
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
	return Result{Progressing, computed.Message}
}
