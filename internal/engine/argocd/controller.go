// Package argocd drives a running Argo CD through its Applications and ApplicationSets.
package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Controller is Argo CD.
type Controller struct{ applications, sets *control.Program }

var (
	_ engine.Controller = Controller{}
	_ engine.Detacher   = Controller{}
)

// New returns a Controller that has not heard from Argo CD yet.
func New() Controller {
	program := func(name string) *control.Program {
		return &control.Program{Name: name, Pods: "app.kubernetes.io/name=" + name, Overlooks: true}
	}
	return Controller{applications: program("argocd-application-controller"), sets: program("argocd-applicationset-controller")}
}

// Check refuses nothing: Argo CD has no object that it is told to leave alone.
func (Controller) Check(*unstructured.Unstructured) error { return nil }

// Deliver syncs an Application, or has a set generate its own.
func (c Controller) Deliver(ctx context.Context, d engine.Delivery) error {
	manifest := d.Objects[0]
	live, err := control.Find(ctx, d.Client, manifest)
	if live == nil {
		return cmp.Or(err, hint.With(fmt.Errorf("Argo CD has not made %s", object.IDOf("", manifest)), "If its parent follows a branch that has moved, plan again."))
	}
	defer d.Await(live.String(), "")
	if object.KindOf(manifest) == spec.SetKind {
		return c.generate(ctx, live, d)
	}
	return application{Object: live, report: d.Reporter, program: c.applications}.deliver(ctx, d)
}

// Standing reads an Application's status, or compares a set's Applications with those that it is to have.
func (c Controller) Standing(ctx context.Context, subject engine.Subject) (standing record.Standing, err error) {
	live, err := control.Find(ctx, subject.Client, subject.Objects[0])
	if live == nil || !hasSpec(live.Unstructured, subject.Objects[0]) {
		return standing, err
	}
	if object.KindOf(live.Unstructured) == spec.SetKind {
		generated, err := generatedBy(ctx, live)
		standing.Arrived = len(generated) == len(subject.Generated) && !slices.ContainsFunc(subject.Generated, func(wanted *unstructured.Unstructured) bool {
			return generated[wanted.GetName()] == nil || !hasSpec(generated[wanted.GetName()].Unstructured, wanted)
		})
		return standing, err
	}
	s := control.Decode[state](live.Unstructured)
	standing.Health, standing.Arrived = health.Status(s.Status.Health.Status), s.hasSynced(subject.Revisions)
	if last := s.Status.OperationState; last != nil && s.hasSynced(last.SyncResult.list()) {
		standing.At = last.SyncResult.list()
	}
	if s.isAt(subject.Revisions) {
		standing.Arrived = standing.Arrived || s.Status.Sync.Status == synced
		for _, name := range s.unsynced() {
			standing.Drifted = append(standing.Drifted, name.id())
		}
	}
	return standing, nil
}

// Inventory reads an Application's resources, as of its last comparison.
func (Controller) Inventory(ctx context.Context, subject engine.Subject, stays bool) (items []record.Item, err error) {
	if s := control.Decode[state](subject.Objects[0]); stays && (!s.isAutomated() || !s.Spec.SyncPolicy.Automated.Prune) {
		return nil, nil
	}
	live, err := control.Find(ctx, subject.Client, subject.Objects[0])
	if live == nil {
		return nil, err
	}
	for _, r := range control.Decode[state](live.Unstructured).Status.Resources {
		if !r.Hook {
			items = append(items, record.Item{ID: r.id(), APIVersion: schema.GroupVersion{Group: r.Group, Version: r.Version}.String()})
		}
	}
	return items, nil
}

// IsManager knows the name under which Argo CD applies.
func (Controller) IsManager(name string) bool { return name == owner.ArgoCDManager }
