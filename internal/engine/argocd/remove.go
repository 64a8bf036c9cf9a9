package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Remove deletes an Application, or a set and its Applications, with cascade.
func (c Controller) Remove(
	ctx context.Context, client *cluster.Client, handed *unstructured.Unstructured, report delegate.Reporter,
) error {
	live, err := control.Find(ctx, client, handed)
	if live == nil || live.GetUID() != handed.GetUID() {
		return err
	}
	if object.KindOf(handed) == spec.ApplicationKind {
		return application{Object: live, report: report, program: c.applications}.remove(ctx, true)
	}
	generated, err := generatedBy(ctx, live)
	if err == nil {
		err = client.Delete(ctx, live.Resource, live.Unstructured, metav1.DeletePropagationBackground)
	}
	if err == nil {
		// A set that deletes step by step has a finalizer.
		err = client.AwaitGone(ctx, live.Resource, live.Unstructured)
	}
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, one := range generated {
		// The set has given it the finalizer, unless it preserves resources.
		group.Go(func() error {
			return application{Object: one, report: report, program: c.applications}.remove(ctx, false)
		})
	}
	return group.Wait()
}

func (a application) remove(ctx context.Context, addFinalizer bool) (err error) {
	defer func() {
		a.tell("")
		if isGone(err) {
			err = nil
		}
	}()
	if err := a.Reload(ctx); err != nil {
		return err
	}
	// An Application that has applied nothing needs no cascade, and its finalizer might never be removed.
	if s := a.state(); s.Status.OperationState == nil && (s.Status.Sync.Status == "" || s.fault(invalidSpec) != "") {
		return detach(ctx, a.Object)
	}
	if a.GetDeletionTimestamp() == nil {
		if err := a.prepareRemoval(ctx, addFinalizer); err != nil {
			return err
		}
		if err := a.Client.Delete(ctx, a.Resource, a.Unstructured, metav1.DeletePropagationBackground); err != nil {
			return err
		}
	}
	a.tell("Argo CD is deleting its objects")
	for {
		// An operation keeps Argo CD from deleting, and an automated one may have started since.
		isHeldUp := func() bool { return a.state().Operation != nil || a.state().fault(deletionError) != "" }
		// Argo CD may overlook a deletion like any request, and then has to be nudged.
		// A slow deletion is no sign that it has stopped.
		if err := a.program.Await(ctx, a.Object, isHeldUp, func() bool { return true }); err != nil {
			return fmt.Errorf("Argo CD has not finished deleting its objects: %w", err)
		}
		if a.state().Operation != nil {
			if err := a.terminate(ctx); err != nil {
				return err
			}
			continue
		}
		// Argo CD tries again.
		message := a.state().fault(deletionError)
		isCleared := func() bool { return a.state().fault(deletionError) == "" }
		if cleared, err := a.AwaitFor(ctx, settlingTime, isCleared); !cleared {
			return cmp.Or(err, refusal(a.Object, message))
		}
	}
}

// prepareRemoval makes sure that Argo CD is there to cascade, since a deletion cannot be taken back.
func (a application) prepareRemoval(ctx context.Context, addFinalizer bool) error {
	if err := a.refresh(ctx); err != nil {
		return err
	}
	if !addFinalizer {
		return nil
	}
	return a.Change(ctx, func() map[string]any {
		if slices.ContainsFunc(a.GetFinalizers(), spec.IsArgoCDFinalizer) {
			return nil
		}
		return map[string]any{"metadata": map[string]any{"finalizers": append(a.GetFinalizers(), spec.ArgoCDFinalizer)}}
	})
}

// Halt terminates the operation of an Application.
func (c Controller) Halt(
	ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured, report delegate.Reporter,
) error {
	live, err := control.Find(ctx, client, manifest)
	if live == nil || object.KindOf(manifest) != spec.ApplicationKind {
		return err
	}
	defer report.Await(live.String(), "")
	return application{Object: live, report: report, program: c.applications}.terminate(ctx)
}

// Abandon calls Detach, since Argo CD stops writing the workloads once their Application is gone.
func (c Controller) Abandon(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error {
	return c.Detach(ctx, client, manifest)
}

// Detach deletes an Application or a set without cascade.
func (Controller) Detach(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error {
	live, err := control.Find(ctx, client, manifest)
	if live == nil {
		return err
	}
	return detach(ctx, live)
}

func detach(ctx context.Context, live *control.Object) error {
	propagation := metav1.DeletePropagationBackground
	if object.KindOf(live.Unstructured) == spec.SetKind {
		if err := endCascade(ctx, live); err != nil && !errors.Is(err, control.ErrDeleted) {
			return err
		}
		propagation = metav1.DeletePropagationOrphan
	}
	// Argo CD puts back the finalizers of delete hooks, so the deletion holds only for the state without them.
	err := live.Try(ctx, func() error {
		others := slices.DeleteFunc(live.GetFinalizers(), func(finalizer string) bool {
			return strings.Contains(finalizer, "argocd.argoproj.io")
		})
		if len(others) < len(live.GetFinalizers()) {
			metadata := map[string]any{"finalizers": others, "resourceVersion": live.GetResourceVersion()}
			if err := live.Patch(ctx, map[string]any{"metadata": metadata}); err != nil {
				return err
			}
		}
		return live.Client.DeleteUnchanged(ctx, live.Resource, live.Unstructured, propagation)
	})
	if err != nil && !errors.Is(err, control.ErrDeleted) {
		return err
	}
	return live.Client.AwaitGone(ctx, live.Resource, live.Unstructured)
}

// endCascade takes the finalizer from a set's Applications. Orphaning them is not enough: the garbage collector
// misses those that its cache lacks, and the set's controller may be about to write the owner again.
func endCascade(ctx context.Context, set *control.Object) error {
	err := set.Patch(ctx, map[string]any{
		"metadata": map[string]any{"annotations": map[string]any{setRefresh: "true"}},
		"spec": map[string]any{
			"syncPolicy": map[string]any{"preserveResourcesOnDeletion": true, "applicationsSync": "create-only"},
			"template":   map[string]any{"metadata": map[string]any{"finalizers": nil}},
		},
	})
	if err != nil {
		return err
	}
	// A controller that does not answer, which is a reason to leave it, writes nothing either.
	isRefreshed := func() bool { return set.GetAnnotations()[setRefresh] == "" }
	if _, err := set.AwaitFor(ctx, settlingTime, isRefreshed); err != nil {
		return err
	}
	generated, err := generatedBy(ctx, set)
	if err != nil {
		return err
	}
	for _, one := range generated {
		err := one.Change(ctx, func() map[string]any {
			others := slices.DeleteFunc(one.GetFinalizers(), spec.IsArgoCDFinalizer)
			return map[string]any{"metadata": map[string]any{"finalizers": others}}
		})
		if err != nil && !isGone(err) {
			return err
		}
	}
	return nil
}

// isGone reports whether an error only says that the object no longer exists.
func isGone(err error) bool { return errors.Is(err, control.ErrDeleted) || apierrors.IsNotFound(err) }
