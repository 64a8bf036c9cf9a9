// Package delegate syncs applications through a controller in the cluster, such as Argo CD or Flux.
//
// The provider writes the objects that the controller is handed, keeps the record, and watches the workloads.
// A Controller has one application applied, and proves it.
package delegate

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Controllers holds a Controller for each engine that delegates.
type Controllers map[spec.Engine]Controller

// Controller drives a program in the cluster that applies trees, through the Kubernetes API alone.
type Controller interface {
	// Check refuses to go on with an object that has been handed over, before that is written again.
	Check(live *unstructured.Unstructured) error
	// Deliver has one application or set applied, and returns on proof of that.
	Deliver(ctx context.Context, d Delivery) error
	// Standing tells how far the controller is with an application or a set. It changes nothing.
	Standing(ctx context.Context, subject Subject) (record.Standing, error)
	// Inventory returns the workloads, without hooks, that the controller counts to an application. They name
	// no cluster. stays reports that the application is not deleted. Inventory then returns nothing if the
	// controller prunes only when Deliver asks it to, since Deliver spares what the plan does not know.
	Inventory(ctx context.Context, subject Subject, stays bool) ([]record.Item, error)
	// HasInventory reports whether a handed-over object of this kind has workloads, which go when it does.
	HasInventory(kind schema.GroupKind) bool
	// Remove deletes an object that has been handed over, and waits until its workloads are gone.
	Remove(ctx context.Context, client *cluster.Client, live *unstructured.Unstructured, report Reporter) error
	// Halt ends the sync of an object that is under way, if the controller can be asked to.
	Halt(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured, report Reporter) error
	// Abandon deletes an object that the controller syncs, and leaves its workloads. It returns once the controller
	// has stopped writing them.
	Abandon(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error
	// FieldManager returns the name under which the controller applies a workload.
	FieldManager(workload record.Item) string
}

// Detacher is a Controller from which the workloads can be taken back.
type Detacher interface {
	// Detach deletes one of the controller's objects, and leaves its workloads.
	Detach(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error
}

// Freezer is a Controller that is handed an application in several objects, and would act on each write by itself.
type Freezer interface {
	// Freeze keeps the controller, until Deliver, from applying some of the changed manifests without the others.
	Freeze(ctx context.Context, subject Subject, changed []*unstructured.Unstructured) (isFrozen bool, err error)
}

// Subject is one application or set, as a controller has it.
type Subject struct {
	Client *cluster.Client
	// Objects stand for the subject in the cluster. They are manifests, and not live.
	Objects []*unstructured.Unstructured
	// Generated are the Applications that a set is to have.
	Generated []*unstructured.Unstructured
	// Revisions are the reviewed ones, by source.
	Revisions []string
}

// Work is why an application is delivered.
type Work int

// The kinds of work.
const (
	// Verify is for an application that the plan does not change. Only what has drifted is applied.
	Verify Work = iota
	// Change is for an application that is new, or has changed.
	Change
	// Repeat applies all of the application again, with its hooks.
	Repeat
	// Restore applies all of the application again, without hooks, and at once ends a sync that is under way.
	Restore
)

// Reporter takes what a controller has to say on the way.
type Reporter interface {
	// Await says why something is waited for. An empty reason ends that.
	Await(thing, reason string)
	// Warn adds a warning to the result.
	Warn(warning string)
}

// Delivery asks for a Subject whose objects have just been written.
type Delivery struct {
	Subject
	Reporter
	Work   Work
	Policy spec.Policy
	// Before are those of the Objects that were in the cluster, as they were until they were written.
	Before []*unstructured.Unstructured
	// Drifted are the workloads that are not as they were applied.
	Drifted []object.ID
	// Leaving are the workloads that the plan removes from the application. They name no cluster.
	Leaving []object.ID
	// Has reports whether the plan knows of a workload, leaving or not. The controller must prune no other.
	Has func(object.ID) bool
	// Wait asks for proof of health too.
	Wait bool
	// Watched reports that the provider sees the workloads itself.
	Watched bool

	// Starting must be called before the controller may first change a workload.
	Starting func()
	// Needs is called with the name of a child application for which the controller waits.
	Needs func(child string)
	// IsAtWork reports whether a workload or a hook is on its way to being ready.
	IsAtWork func(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) bool
	// Applied must be called once the workloads are in the cluster. It returns when they and the
	// children are ready. synced reports that the controller has applied them for this delivery.
	Applied func(synced bool) error
}
