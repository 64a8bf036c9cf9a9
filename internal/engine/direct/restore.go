package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// restore writes back the objects of good that may have been changed, and awaits those that
// were ready. It runs no hook, and has no wave wait on another: the sooner all is back, the
// better. failed are the applications as the apply had them.
func (a *applier) restore(ctx context.Context, good map[object.ID]*record.Entry, failed record.Applications) error {
	if a.record.Engine != spec.Direct {
		return a.redeliver(ctx, good, failed)
	}
	var steps []*step
	for _, was := range record.Sorted(good) {
		now := *a.entry(was.ID)
		switch {
		case now.Paths == nil || a.record.Applications.IsHeld(was.Item):
		case was.Manifest == nil || was.Role == record.Hooked && (health.RunsOnce(was.Object()) || now.UID == ""):
			// There is nothing to write back, or that would run a hook.
			now.Item, now.Forms, now.Baseline, now.Superseded = was.Item, was.Forms, was.Baseline, was.Superseded
			a.setEntry(now)
		case !a.mayBeWritten(was.ID):
			a.setEntry(*was)
		default:
			steps = append(steps, &step{Item: was.Item, Forms: was.Forms, origin: object.Origin{File: was.File}, forced: failed.Option(now.Item, "Force") == "true"})
		}
	}
	if err := a.reread(ctx, steps); err != nil {
		return err
	}
	// A rollback adopts nothing.
	steps = slices.DeleteFunc(steps, func(s *step) bool {
		live := a.survey.get(s.ID)
		isAnothers := live != nil && !a.record.Names().MayWrite(live, a.entry(s.ID).UID)
		if isAnothers {
			a.notes.add(fmt.Sprintf("%s is not rolled back: it %s.", s.ID, owner.Describe(live)))
			a.setEntry(*good[s.ID])
		}
		return isAnothers
	})
	slots := make(chan struct{}, parallelism)
	var errs []error
	for _, tier := range order.ForApply(steps, (*step).id) {
		errs = append(errs, forAll(tier, func(s *step) error { return a.writeBack(ctx, s, good[s.ID], slots) }))
	}
	if err := errors.Join(errs...); err != nil || !a.request.Wait {
		return err
	}
	steps = slices.DeleteFunc(steps, func(s *step) bool {
		found := a.found[s.ID]
		wasReady := found != nil && health.Of(found, a.facts(s.Cluster)).Status.IsSettled()
		wasChanged := a.known[s.ID] == nil || object.Canonical(a.known[s.ID].Manifest) != object.Canonical(s.Manifest)
		return s.Role != record.Rendered || !wasReady && !wasChanged
	})
	a.progress.Count(len(steps), "ready")
	return a.awaitSteps(ctx, steps)
}

func (a *applier) writeBack(ctx context.Context, s *step, was *record.Entry, slots chan struct{}) error {
	live := a.survey.get(s.ID)
	where, _ := a.survey.where(s.ID)
	if a.found[s.ID] == nil && hasRunAndGone(was) {
		// The Job had run and gone, and does not run again for this.
		if live != nil && a.record.Names().MayDelete(live, a.entry(s.ID).UID) {
			if err := a.delete(ctx, s.ID, where.client, where.query.Resource, live, ""); err != nil {
				return fmt.Errorf("removing %s: %w", s.ID, err)
			}
		}
		a.survey.set(s.ID, nil)
		a.setEntry(*was)
		return nil
	}
	if err := a.write(ctx, s, slots); err != nil || live == nil || s.GroupKind() != statefulSet {
		return err
	}
	return a.unstick(ctx, s, where)
}

var statefulSet = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}

// unstick deletes the pods of a StatefulSet that are of the failed revision and not ready.
// Its controller would wait for them for ever, and never get to the restored one.
func (a *applier) unstick(ctx context.Context, s *step, where listing) error {
	var set appsv1.StatefulSet
	err := a.await(ctx, []*awaited{{
		name: s.ID.String(), failed: s.ID.String() + " has failed", where: where, live: a.survey.get(s.ID),
		judge: func(live *unstructured.Unstructured) health.Result {
			if live != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &set) == nil && set.Status.ObservedGeneration < set.Generation {
				return health.Result{Status: health.Progressing, Reason: "its controller has not seen the rollback"}
			}
			return health.Result{Status: health.Healthy}
		},
	}})
	if err != nil || set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType {
		return err
	}
	resource, err := where.client.Resource(ctx, corev1.SchemeGroupVersion.WithKind(object.Pod.Kind))
	if err != nil {
		return err
	}
	labels := fmt.Sprintf("%s,%s notin (%s,%s)", metav1.FormatLabelSelector(set.Spec.Selector), appsv1.StatefulSetRevisionLabel, set.Status.UpdateRevision, set.Status.CurrentRevision)
	pods, _, err := where.client.List(ctx, cluster.Query{Resource: resource, Namespace: s.Namespace, Labels: labels})
	for i := range pods {
		if pod := &pods[i]; metav1.IsControlledBy(pod, &set) && health.Of(pod, health.Facts{}).Status != health.Healthy {
			err = errors.Join(err, where.client.Delete(ctx, resource, pod, metav1.DeletePropagationBackground))
		}
	}
	return err
}
