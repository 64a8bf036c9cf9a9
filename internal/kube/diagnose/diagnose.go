// Package diagnose finds why an object is not ready, in its pods, events and logs.
// It returns no errors: what it may not or cannot read is left out.
package diagnose

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

const maxPods = 3

// Cause is why an object is not ready.
type Cause struct {
	// Summary is one line, or empty if there is nothing to add to the object's own status.
	Summary string
	// Details do not repeat Summary. Each is one line, except a log, whose lines follow indented.
	Details []string
	// Fatal means that the object will not become ready unless it is changed.
	Fatal bool
}

// Glance finds the likeliest cause with at most two list requests. redact is given
// each text from the cluster before the text is cut or cleaned.
func Glance(
	ctx context.Context, client *cluster.Client, live *unstructured.Unstructured, redact func(string) string,
) Cause {
	i := inquiry{client, live, redact}
	return i.glance(ctx, i.workload(ctx))
}

// Explain is Glance with the evidence: pods, claims, events, and the log of a Job or a Pod.
func Explain(
	ctx context.Context, client *cluster.Client, live *unstructured.Unstructured, redact func(string) string,
) Cause {
	i := inquiry{client, live, redact}
	found := i.workload(ctx)
	cause := i.glance(ctx, found)
	var lines []string
	var events []event
	if object.KindOf(live) != object.Pod {
		events = i.events(ctx, live)
	}
	if found.replicaSet != nil {
		events = append(events, i.events(ctx, found.replicaSet)...)
	}
	faults := faultsOf(found.pods)
	for n, fault := range faults {
		own := i.events(ctx, fault.pod)
		events = append(events, own...)
		line := i.describe(fault.refined(own))
		if n == 0 && cause.Summary == i.describe(fault) {
			cause.Summary = line
		}
		lines = append(lines, line)
		lines = append(lines, i.pendingClaims(ctx, fault.pod)...)
	}
	lines = slices.Concat(lines, found.notes, i.recentWarnings(events, append(lines, cause.Summary)))
	for _, line := range lines {
		if line != cause.Summary && !slices.Contains(cause.Details, line) {
			cause.Details = append(cause.Details, line)
		}
	}
	if kind := object.KindOf(live); kind == object.Job || kind == object.Pod {
		cause.Details = append(cause.Details, i.log(ctx, found.pods)...)
	}
	return cause
}

// inquiry is the search for why one live object is not ready.
type inquiry struct {
	client *cluster.Client
	live   *unstructured.Unstructured
	redact func(string) string
}

func (i inquiry) glance(ctx context.Context, found workload) Cause {
	faults := faultsOf(found.pods)
	if len(faults) > 0 && faults[0].rank > starting {
		return Cause{Summary: i.describe(faults[0]), Fatal: faults[0].rank == fatal}
	}
	if obstacle := i.obstacle(ctx, found); obstacle != "" || len(faults) == 0 {
		return Cause{Summary: obstacle}
	}
	return Cause{Summary: i.describe(faults[0])}
}

// obstacle returns what a controller has said against the object, such as why it makes no pods.
func (i inquiry) obstacle(ctx context.Context, found workload) string {
	switch kind := object.KindOf(i.live); {
	case found.replicaSet != nil:
		for _, condition := range object.Maps(object.Map(found.replicaSet.Object, "status")["conditions"]) {
			if condition["type"] == "ReplicaFailure" && condition["status"] == "True" {
				subject := "replicaset " + found.replicaSet.GetName()
				return i.line(subject, object.String(condition, "reason"), object.String(condition, "message"))
			}
		}
		return ""
	case kind == object.Pod, kind == deploymentKind:
		return ""
	}
	return i.lastWarning(ctx, i.live)
}

// list returns what it can: a failed request only makes for a poorer answer.
func (i inquiry) list(ctx context.Context, query cluster.Query) []unstructured.Unstructured {
	items, _, _ := i.client.List(ctx, query)
	return items
}

// typed converts items to a Go type, and drops those that do not fit it.
func typed[T any](items ...unstructured.Unstructured) []*T {
	var converted []*T
	for _, item := range items {
		if one := new(T); runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, one) == nil {
			converted = append(converted, one)
		}
	}
	return converted
}
