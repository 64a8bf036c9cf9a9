package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Controller drives a program in the cluster that applies trees, through the Kubernetes API alone.
// The engine writes the objects that it is handed, keeps the record, and watches the workloads.
type Controller interface {
	// Check refuses to go on with an object that has been handed over, before that is written again.
	Check(live *unstructured.Unstructured) error
	// Deliver has one application or set applied, and returns on proof of that.
	Deliver(ctx context.Context, d Delivery) error
	// Standing tells how far the controller is with one, and changes nothing.
	Standing(ctx context.Context, subject Subject) (record.Standing, error)
	// Inventory returns the workloads that the controller counts to an application, without hooks. They name no cluster.
	// Of one that stays, it returns none unless the controller would prune them whatever Delivery.Has says.
	Inventory(ctx context.Context, subject Subject, stays bool) ([]record.Item, error)
	// Remove deletes an object that has been handed over, and waits until what it has applied is gone.
	Remove(ctx context.Context, client *cluster.Client, live *unstructured.Unstructured, report Reporter) error
}

// Detacher is a Controller from which the workloads can be taken back.
type Detacher interface {
	// Detach deletes one of its objects, and leaves what that has applied.
	Detach(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error
	// IsManager reports whether it applies under the name of a field manager.
	IsManager(name string) bool
}

// Holder is a Controller that is handed an application in several objects, and would act on each write by itself.
type Holder interface {
	// Hold keeps it from applying some of these manifests' changes without the others, until Deliver.
	Hold(ctx context.Context, subject Subject, changed []*unstructured.Unstructured) (held bool, err error)
}

// Subject is one application or set, as a controller has it.
type Subject struct {
	Client *cluster.Client
	// Objects stand for it in the cluster. They are manifests, and not live.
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
	// Verify is for one that the plan does not change. Only what has drifted is applied.
	Verify Work = iota
	// Change is for one that is new, or has changed.
	Change
	// Repeat applies all of it again, with its hooks.
	Repeat
	// Restore applies all of it again, without hooks, and at once ends what is under way.
	Restore
)

// Reporter takes what a controller has to say on the way.
type Reporter interface {
	// Await says why something is waited for. An empty reason ends that.
	Await(thing, reason string)
	Note(warning string)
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
	// Leaving are the workloads that the plan removes from the application, and Has knows these and all its others.
	// No other may be pruned. Neither names a cluster.
	Leaving []object.ID
	Has     func(object.ID) bool
	// Wait asks for proof of health too.
	Wait bool
	// Watched reports that the engine sees the workloads itself.
	Watched bool

	// Starting is called before the controller may first change a workload.
	Starting func()
	// Needs is called with the name of a child application for which the controller waits.
	Needs func(child string)
	// IsAtWork reports whether a workload or a hook is on its way to being ready.
	IsAtWork func(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) bool
	// Applied is called once the workloads are in the cluster, and returns when they and the
	// children are ready. synced reports that the controller has applied them for this delivery.
	Applied func(synced bool) error
}
