package standin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

const pollInterval = 250 * time.Millisecond

func idOf(obj live) object.ID { return object.IDOf(cluster.Home, obj) }

func includes(objects []live, obj live) bool {
	return slices.ContainsFunc(objects, func(other live) bool { return idOf(other) == idOf(obj) })
}

// render returns an application's objects in the order of an apply, in its namespace unless they name theirs.
func (s *site) render(
	ctx context.Context, app spec.Application, fetcher render.Fetcher, charts render.Charts,
) ([]live, error) {
	capabilities, err := s.apis.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	environment := render.Environment{Fetcher: fetcher, Charts: charts, Capabilities: render.Capabilities(capabilities)}
	environment.HelmVersion = spec.Helm4
	result, err := render.Application(ctx, app, environment)
	var objects []live
	for _, manifest := range result.Manifests {
		if resource, err := s.apis.Resource(ctx, manifest.GroupVersionKind()); err == nil && !resource.Namespaced {
			manifest.SetNamespace("")
		} else if manifest.GetNamespace() == "" {
			manifest.SetNamespace(app.Destination.Namespace)
		}
		objects = append(objects, manifest.Unstructured)
	}
	return slices.Concat(order.ForApply(objects, idOf)...), err
}

func mark(obj live, labels, annotations map[string]string) {
	over := func(base, more map[string]string) map[string]string {
		merged := map[string]string{}
		maps.Copy(merged, base)
		maps.Copy(merged, more)
		return merged
	}
	if len(labels) > 0 {
		obj.SetLabels(over(obj.GetLabels(), labels))
	}
	if len(annotations) > 0 {
		obj.SetAnnotations(over(obj.GetAnnotations(), annotations))
	}
}

func (s *site) clientFor(ctx context.Context, obj live) (dynamic.ResourceInterface, error) {
	resource, err := s.apis.FreshResource(ctx, obj.GroupVersionKind(), time.Now())
	if !resource.Namespaced {
		return s.client.Resource(resource.GroupVersionResource), err
	}
	return s.client.Resource(resource.GroupVersionResource).Namespace(obj.GetNamespace()), err
}

// get returns nil for an object that does not exist.
func (s *site) get(ctx context.Context, obj live) (found live, err error) {
	client, err := s.clientFor(ctx, obj)
	if err == nil {
		found, err = client.Get(ctx, obj.GetName(), metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed) {
		return nil, nil
	}
	return found, err
}

func (s *site) remove(ctx context.Context, obj live, propagation metav1.DeletionPropagation) error {
	client, err := s.clientFor(ctx, obj)
	if err == nil {
		err = client.Delete(ctx, obj.GetName(), metav1.DeleteOptions{PropagationPolicy: &propagation})
	}
	if apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed) {
		return nil
	}
	return err
}

// applying is one way to apply an object.
type applying struct {
	manager    string
	clientSide bool
	dryRun     []string
}

func (s *site) apply(ctx context.Context, obj live, how applying) (live, error) {
	client, err := s.clientFor(ctx, obj)
	if err != nil {
		return nil, err
	}
	if !how.clientSide {
		options := metav1.ApplyOptions{FieldManager: how.manager, Force: true, DryRun: how.dryRun}
		return client.Apply(ctx, obj.GetName(), obj, options)
	}
	obj = obj.DeepCopy()
	mark(obj, nil, map[string]string{corev1.LastAppliedConfigAnnotation: object.Canonical(obj.Object)})
	current, err := s.get(ctx, obj)
	if err != nil {
		return nil, err
	}
	if current == nil {
		return client.Create(ctx, obj, metav1.CreateOptions{FieldManager: how.manager, DryRun: how.dryRun})
	}
	patchType, patch, err := threeWayPatch(obj, current)
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{FieldManager: how.manager, DryRun: how.dryRun}
	return client.Patch(ctx, obj.GetName(), patchType, patch, options)
}

// threeWayPatch is that of kubectl apply.
func threeWayPatch(desired, current live) (types.PatchType, []byte, error) {
	last := []byte(current.GetAnnotations()[corev1.LastAppliedConfigAnnotation])
	wanted, found := []byte(object.Canonical(desired.Object)), []byte(object.Canonical(current.Object))
	if typed, err := scheme.Scheme.New(desired.GroupVersionKind()); err == nil {
		rules, err := strategicpatch.NewPatchMetaFromStruct(typed)
		if err != nil {
			return "", nil, err
		}
		patch, err := strategicpatch.CreateThreeWayMergePatch(last, wanted, found, rules, true)
		return types.StrategicMergePatchType, patch, err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(last, wanted, found)
	return types.MergePatchType, patch, err
}

// applyAll waits for each CRD, since the next object may be its instance.
func (s *site) applyAll(ctx context.Context, objects []live, how applying) error {
	for _, obj := range objects {
		if _, err := s.apply(ctx, obj, how); err != nil {
			return err
		}
		if object.KindOf(obj) == object.CRD {
			if err := s.awaitHealthy(ctx, []live{obj}, time.Minute); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *site) ensureNamespace(ctx context.Context, name, manager string) error {
	options := metav1.CreateOptions{FieldManager: manager}
	_, err := s.client.Resource(namespaces.resource()).Create(ctx, namespaces.named("", name), options)
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (s *site) healthOf(ctx context.Context, obj live) (health.Result, error) {
	found, err := s.get(ctx, obj)
	switch {
	case found == nil:
		return health.Result{Status: health.Missing}, err
	case found.GetAPIVersion() == argoAPI: // Argo CD has no check for its own kinds
		return health.Result{Status: health.Healthy}, nil
	case object.IsHook(found):
		return health.OfHook(found), nil
	}
	return health.Of(found, health.Facts{BindsOnFirstUse: func(string) bool { return false }}), nil
}

// firstUnready returns nil if all the objects are ready.
func (s *site) firstUnready(ctx context.Context, objects []live) (live, health.Result, error) {
	for _, obj := range objects {
		if result, err := s.healthOf(ctx, obj); err != nil || !result.Status.IsSettled() {
			return obj, result, err
		}
	}
	return nil, health.Result{}, nil
}

// awaitHealthy words its errors as Flux does.
func (s *site) awaitHealthy(ctx context.Context, objects []live, timeout time.Duration) error {
	var late error
	deadline := time.Now().Add(timeout)
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		obj, result, err := s.firstUnready(ctx, objects)
		if obj == nil || err != nil {
			return true, err
		}
		name := fmt.Sprintf("%s/%s/%s", obj.GetKind(), obj.GetNamespace(), obj.GetName())
		if result.Status == health.Degraded {
			late = fmt.Errorf("failed early due to stalled resources: [%s status: 'Failed']", name)
		} else if time.Now().After(deadline) {
			late = fmt.Errorf("timeout waiting for: [%s status: 'InProgress']", name)
		}
		return late != nil, nil
	})
	return errors.Join(err, late)
}
