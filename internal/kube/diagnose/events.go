package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

const maxEvents = 5

var eventResource = namespaced(corev1.SchemeGroupVersion.WithResource("events"))

type event struct {
	subject, reason, message string
	warning                  bool
	seen                     time.Time
}

func byTime(a, b event) int { return a.seen.Compare(b.seen) }

// events returns the events of one object, the newest last. Those of an earlier object of its name are left out.
func (i inquiry) events(ctx context.Context, about metav1.Object) []event {
	query := cluster.Query{
		Resource:  eventResource,
		Namespace: cmp.Or(about.GetNamespace(), metav1.NamespaceDefault),
		Fields:    "involvedObject.uid=" + string(about.GetUID()),
	}
	var events []event
	for _, e := range typed[corev1.Event](i.list(ctx, query)...) {
		times := []time.Time{e.CreationTimestamp.Time, e.LastTimestamp.Time, e.EventTime.Time}
		if e.Series != nil {
			times = append(times, e.Series.LastObservedTime.Time)
		}
		events = append(events, event{
			subject: strings.ToLower(e.InvolvedObject.Kind) + " " + e.InvolvedObject.Name,
			reason:  e.Reason,
			message: e.Message,
			warning: e.Type == corev1.EventTypeWarning,
			seen:    slices.MaxFunc(times, time.Time.Compare),
		})
	}
	slices.SortStableFunc(events, byTime)
	return events
}

// lastWarning returns the newest warning about obj since it was last applied, unless a pod was made after it.
func (i inquiry) lastWarning(ctx context.Context, obj *unstructured.Unstructured) string {
	var applied time.Time
	for _, entry := range obj.GetManagedFields() {
		if entry.Manager == owner.FieldManager && entry.Time != nil && entry.Time.After(applied) {
			applied = entry.Time.Time
		}
	}
	var last event
	for _, e := range i.events(ctx, obj) {
		switch {
		case e.seen.Before(applied):
		// A claim tells what it waits for in a normal event.
		case e.warning, object.KindOf(obj) == object.Claim && !last.warning:
			last = e
		case e.reason == "SuccessfulCreate" && e.seen.After(last.seen):
			last = event{}
		}
	}
	return i.line(last.subject, last.reason, last.message)
}

// recentWarnings returns the newest warnings that no line of told has, one for each message.
func (i inquiry) recentWarnings(events []event, told []string) []string {
	slices.SortStableFunc(events, byTime)
	var lines []string
	for _, e := range slices.Backward(events) {
		line := i.line(e.subject, e.reason, e.message)
		message := i.line(e.message)
		isTold := func(other string) bool {
			return other == line || message != "" && strings.HasSuffix(other, ": "+message)
		}
		isNew := !slices.ContainsFunc(told, isTold) && !slices.ContainsFunc(lines, isTold)
		if e.warning && isNew && len(lines) < maxEvents {
			lines = append(lines, "event of "+line)
		}
	}
	slices.Reverse(lines)
	return lines
}

// pendingClaims says why claims of a pod are not bound.
func (i inquiry) pendingClaims(ctx context.Context, pod *corev1.Pod) []string {
	var lines []string
	for _, volume := range pod.Spec.Volumes {
		name := pod.Name + "-" + volume.Name
		if volume.PersistentVolumeClaim != nil {
			name = volume.PersistentVolumeClaim.ClaimName
		} else if volume.Ephemeral == nil {
			continue
		}
		claim, err := i.client.Get(ctx, cluster.Claims, pod.Namespace, name)
		if err == nil && claim != nil && object.Map(claim.Object, "status")["phase"] == string(corev1.ClaimPending) {
			lines = append(lines, cmp.Or(i.lastWarning(ctx, claim), "persistentvolumeclaim "+name+": Pending"))
		}
	}
	return lines
}
