// Package argocd drives a running Argo CD through its Applications and ApplicationSets.
package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Controller is Argo CD.
type Controller struct{ applications, sets *control.Program }

var (
	_ delegate.Controller = Controller{}
	_ delegate.Detacher   = Controller{}
)

// New returns a Controller that has not heard from Argo CD yet.
func New() Controller {
	program := func(name string) *control.Program {
		// OpenShift GitOps has openshift-gitops in the place of argocd.
		suffix := strings.TrimPrefix(name, "argocd")
		return &control.Program{Name: name, Pods: control.NameLabel, NameSuffix: suffix, Overlooks: true}
	}
	return Controller{
		applications: program("argocd-application-controller"),
		sets:         program("argocd-applicationset-controller"),
	}
}

// Check refuses nothing: Argo CD has no object that it is told to leave alone.
func (Controller) Check(*unstructured.Unstructured) error { return nil }

// Deliver syncs an Application, or has a set generate its own.
func (c Controller) Deliver(ctx context.Context, d delegate.Delivery) error {
	manifest := d.Objects[0]
	live, err := control.Find(ctx, d.Client, manifest)
	if live == nil {
		missing := fmt.Errorf("Argo CD has not made %s", object.IDOf("", manifest))
		return cmp.Or(err, hint.With(missing, "If its parent follows a branch that has moved, plan again."))
	}
	defer d.Await(live.String(), "")
	if object.KindOf(manifest) == spec.SetKind {
		return c.generate(ctx, live, d)
	}
	return application{Object: live, report: d.Reporter, program: c.applications}.deliver(ctx, d)
}

// Standing reads an Application's status, or compares a set's Applications with those that it is to have.
func (c Controller) Standing(ctx context.Context, subject delegate.Subject) (record.Standing, error) {
	live, err := control.Find(ctx, subject.Client, subject.Objects[0])
	if live == nil || !hasSpec(live.Unstructured, subject.Objects[0]) {
		return record.Standing{}, err
	}
	if object.KindOf(live.Unstructured) != spec.SetKind {
		return control.Decode[state](live.Unstructured).standing(subject.Revisions), nil
	}
	generated, err := generatedBy(ctx, live)
	differs := slices.ContainsFunc(subject.Generated, func(wanted *unstructured.Unstructured) bool {
		found := generated[wanted.GetName()]
		return found == nil || !hasSpec(found.Unstructured, wanted)
	})
	return record.Standing{Arrived: len(generated) == len(subject.Generated) && !differs}, err
}

// Inventory reads an Application's resources, as of its last comparison.
func (Controller) Inventory(
	ctx context.Context, subject delegate.Subject, stays bool,
) (items []record.Item, err error) {
	wanted := control.Decode[state](subject.Objects[0])
	prunesByItself := wanted.isAutomated() && wanted.Spec.SyncPolicy.Automated.Prune
	if stays && !prunesByItself {
		return nil, nil
	}
	live, err := control.Find(ctx, subject.Client, subject.Objects[0])
	if live == nil {
		return nil, err
	}
	for _, r := range control.Decode[state](live.Unstructured).Status.Resources {
		if !r.Hook {
			items = append(items, record.Item{ID: r.id(), APIVersion: r.kind().GroupVersion().String()})
		}
	}
	return items, nil
}

// HasInventory is true of an Application. A set has only Applications.
func (Controller) HasInventory(kind schema.GroupKind) bool { return kind == spec.ApplicationKind }

// FieldManager is the same for every workload.
func (Controller) FieldManager(record.Item) string { return owner.ArgoCDManager }
