package direct

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// A workload changes hands without being written: only who holds its fields, and its marks, change.

// transfer readies the objects of an apply for their engine, before the record names that.
func (a *applier) transfer(ctx context.Context) error {
	if a.record.Engine != spec.Direct && a.real.Tree.Root.Engine == spec.Direct {
		return a.takeBack(ctx)
	}
	return forEach(a.steps, func(s *step) error {
		if live := a.survey.get(s.ID); s.IsDelegated() && s.Role == record.Rendered && live != nil && owner.Of(live) != "" && !a.entry(s.ID).IsDelegated() {
			return a.giveAway(ctx, s)
		}
		return nil
	})
}

// giveAway makes the fields that the provider has applied the controller's, so that it can remove them.
func (a *applier) giveAway(ctx context.Context, s *step) error {
	where, _ := a.survey.where(s.ID)
	live, entry := &control.Object{Unstructured: a.survey.get(s.ID), Client: where.client, Resource: where.query.Resource}, a.entry(s.ID)
	manager := owner.ArgoCDManager
	if s.AppliedBy == spec.Flux {
		manager = map[bool]string{true: "helm-controller", false: "kustomize-controller"}[s.Release.Object != ""]
	}
	err := live.Change(ctx, func() map[string]any {
		labels, annotations := map[string]any{owner.Key: nil}, map[string]any{owner.Key: nil, owner.DisclaimerKey: nil}
		if !a.record.Names().Owns(live.Unstructured, "") && owner.Disclaimer(live.Unstructured) == "" {
			// Without a mark, the resource that had it would know it by its UID, and prune it.
			labels[owner.Key], annotations[owner.Key] = owner.Hash(a.record.ID), a.record.ID
		}
		// By default Argo CD removes what this annotation has and the source has not.
		if last := object.Canonical(entry.Manifest); s.AppliedBy == spec.ArgoCD && entry.Manifest != nil && last != object.Canonical(s.Manifest) &&
			a.record.Applications.Option(s.Item, "ServerSideApply") != "true" && len(last) < apivalidation.TotalAnnotationSizeLimitB/2 {
			annotations[corev1.LastAppliedConfigAnnotation] = last
		}
		metadata := map[string]any{"labels": labels, "annotations": annotations}
		if fields := drift.HandFields(live.Unstructured, isProvider, manager, metav1.ManagedFieldsOperationApply); fields != nil {
			metadata["managedFields"] = fields
		}
		return map[string]any{"metadata": metadata}
	})
	if err != nil {
		return redacted(err, entry.Forms, nil)
	}
	a.survey.set(s.ID, live.Unstructured)
	return nil
}

func isProvider(manager string) bool { return manager == owner.FieldManager }

// takeBack deletes the controller's objects without cascade, parents first, and makes the workloads the provider's.
func (a *applier) takeBack(ctx context.Context) error {
	controller := a.controllers[a.record.Engine].(engine.Detacher)
	wanted := map[object.ID]bool{}
	for _, s := range a.steps {
		wanted[s.ID] = true
	}
	var own, workloads []*record.Entry
	for _, entry := range a.record.Entries {
		if entry.IsDelegated() && slices.Contains(a.real.Tree.Excluded, entry.ID) {
			a.forget(entry.ID)
		} else if entry.HandedTo != spec.Direct || entry.IsDelegated() && spec.IsNodeKind(entry.GroupKind()) && !wanted[entry.ID] {
			own = append(own, entry)
		} else if entry.IsDelegated() {
			workloads = append(workloads, entry)
		}
	}
	depth := func(entry *record.Entry) int {
		if entry.HandedTo != spec.Direct {
			return -1
		}
		return strings.Count(entry.Paths[0], "/")
	}
	for _, tier := range order.Group(own, depth) {
		err := forEach(tier, func(entry *record.Entry) error {
			client, err := a.clusters.Client(ctx, entry.Cluster)
			if err == nil {
				err = controller.Detach(ctx, client, manifestOf(entry))
			}
			if err == nil {
				a.forget(entry.ID)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return forEach(workloads, func(entry *record.Entry) error {
		taken := record.Entry{Item: entry.Item, Forms: entry.Forms}
		taken.Handling = record.Handling{}
		where, _ := a.survey.where(entry.ID)
		live := &control.Object{Unstructured: a.survey.get(entry.ID), Client: where.client, Resource: where.query.Resource}
		if live.Unstructured == nil || checkDelegated(a.record.Names(), a.deliverers, adopt.Nothing, entry.ID, live.Unstructured, entry) != nil {
			a.setEntry(taken)
			return nil
		}
		err := live.Change(ctx, func() map[string]any {
			if fields := drift.HandFields(live.Unstructured, controller.IsManager, owner.FieldManager, metav1.ManagedFieldsOperationApply); fields != nil {
				return map[string]any{"metadata": map[string]any{"managedFields": fields}}
			}
			return nil
		})
		taken.UID = live.GetUID()
		a.survey.set(entry.ID, live.Unstructured)
		a.setEntry(taken)
		return err
	})
}
