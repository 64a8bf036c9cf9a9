// Package flux drives a running Flux through its sources, HelmReleases and Kustomizations.
package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// The programs of Flux.
const (
	sourceController    = "source-controller"
	helmController      = "helm-controller"
	kustomizeController = "kustomize-controller"
	operator            = "flux-operator"
)

const operatorGroup = "fluxcd.controlplane.io"

// Controller is Flux.
type Controller struct {
	// programs are by the API group that each serves.
	programs map[string]*control.Program
	// turns holds a lock for each source. Flux echoes only the last of two requests.
	turns *sync.Map
}

var (
	_ delegate.Controller = Controller{}
	_ delegate.Freezer    = Controller{}
)

// New returns a Controller that has not heard from Flux yet.
func New() Controller {
	c := Controller{programs: map[string]*control.Program{}, turns: &sync.Map{}}
	for group, name := range map[string]string{
		spec.GitRepository.Group: sourceController,
		spec.HelmRelease.Group:   helmController,
		spec.Kustomization.Group: kustomizeController,
	} {
		c.programs[group] = &control.Program{Name: name, Pods: "app=" + name, Namespace: spec.Flux.ControlNamespace()}
	}
	c.programs[operatorGroup] = &control.Program{
		Name: operator, Pods: "app.kubernetes.io/name=" + operator, Namespace: spec.Flux.ControlNamespace(),
	}
	return c
}

// Check refuses a suspended object. Whoever has suspended it has had a reason, so that is never undone.
func (Controller) Check(live *unstructured.Unstructured) error {
	if !control.Decode[state](live).Spec.Suspend {
		return nil
	}
	return hint.With(fmt.Errorf("%s is suspended", object.IDOf("", live)),
		"Resume it when you are ready, as with flux resume, and run again.")
}

// consumers returns the HelmReleases and Kustomizations of an application, in the order of its sources.
func consumers(subject delegate.Subject) []*unstructured.Unstructured {
	found := slices.DeleteFunc(slices.Clone(subject.Objects), func(obj *unstructured.Unstructured) bool {
		return !spec.IsFluxConsumer(object.KindOf(obj))
	})
	// The consumers after the first have its name with their number added.
	slices.SortFunc(found, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(len(a.GetName())-len(b.GetName()), strings.Compare(a.GetName(), b.GetName()))
	})
	return found
}

// Deliver has each source of an application fetched and applied.
func (c Controller) Deliver(ctx context.Context, d delegate.Delivery) error {
	synced := false
	for i, manifest := range consumers(d.Subject) {
		live, err := control.Find(ctx, d.Client, manifest)
		if live == nil {
			return cmp.Or(err, fmt.Errorf("%s %w", object.IDOf("", manifest), control.ErrDeleted))
		}
		s := stateOf(live)
		isDeployed := s.isReady() && isRevision(s.deployed(), d.Revisions[i])
		if isDeployed && d.Work == delegate.Verify && len(d.Drifted) == 0 {
			continue
		}
		one := delivery{request: d, reconciler: reconciler{c, d.Reporter}, consumer: live, revision: d.Revisions[i]}
		if err := one.run(ctx); err != nil {
			return err
		}
		synced = true
	}
	return d.Applied(synced)
}

// Standing reads the status of an application's HelmReleases and Kustomizations.
func (Controller) Standing(ctx context.Context, subject delegate.Subject) (record.Standing, error) {
	all := consumers(subject)
	standing := record.Standing{Arrived: len(all) > 0}
	for i, manifest := range all {
		live, err := control.Find(ctx, subject.Client, manifest)
		if live == nil || !stateOf(live).isReady() {
			return record.Standing{}, err
		}
		deployed := stateOf(live).deployed()
		standing.Arrived = standing.Arrived && isRevision(deployed, subject.Revisions[i])
		isChartFromGit := object.String(manifest.Object, "spec", "chart", "spec", "reconcileStrategy") != ""
		standing.At = append(standing.At, revisionIn(deployed, isChartFromGit))
	}
	return standing, nil
}

// HasInventory is true of a HelmRelease and a Kustomization.
func (Controller) HasInventory(kind schema.GroupKind) bool { return spec.IsFluxConsumer(kind) }

// FieldManager is the name of the program that applies a workload.
func (Controller) FieldManager(workload record.Item) string {
	if workload.Release.Object != "" {
		return helmController
	}
	return kustomizeController
}

// Fetch has a HelmRepository fetch its index, and returns what Flux says if it cannot.
func (c Controller) Fetch(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error {
	live, err := control.Find(ctx, client, manifest)
	if live == nil || stateOf(live).isRegistry() {
		return err
	}
	return reconciler{c, silent{}}.reconcile(ctx, live, nil)
}

type silent struct{}

func (silent) Await(string, string) {}

func (silent) Warn(string) {}
