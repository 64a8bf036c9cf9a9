package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Objects reads single live objects, whoever has made them. It is safe for concurrent use.
type Objects struct {
	Run *plan.Run
}

// ObjectRequest names an object, and what to wait for.
type ObjectRequest struct {
	Cluster         string
	Kind            schema.GroupVersionKind
	Namespace, Name string
	// WaitFor is a CEL expression, or empty.
	WaitFor string
	// Timeout is zero for the default.
	Timeout time.Duration
}

// ID returns the identity of the object.
func (r ObjectRequest) ID() object.ID {
	return object.ID{Cluster: r.Cluster, Group: r.Kind.Group, Kind: r.Kind.Kind, Namespace: r.Namespace, Name: r.Name}
}

// timeout is short if nothing but the object itself is awaited, so that a misspelt name fails soon.
func (r ObjectRequest) timeout() time.Duration {
	if r.WaitFor == "" {
		return cmp.Or(r.Timeout, 30*time.Second)
	}
	return cmp.Or(r.Timeout, 10*time.Minute)
}

// ReadUnlessPending is Read for a caller that can do without an answer until the apply. In a plan that changes an
// application, it returns nil at once for an object that is not there yet, since that change may be what brings it.
func (o *Objects) ReadUnlessPending(ctx context.Context, request ObjectRequest) (*unstructured.Unstructured, error) {
	return o.read(ctx, request, !o.Run.HasPendingChange())
}

// Read waits until an object exists and its WaitFor holds, and returns it without its managedFields.
func (o *Objects) Read(ctx context.Context, request ObjectRequest) (*unstructured.Unstructured, error) {
	return o.read(ctx, request, true)
}

func (o *Objects) read(ctx context.Context, request ObjectRequest, waits bool) (*unstructured.Unstructured, error) {
	predicate, err := health.CompilePredicate(request.WaitFor)
	if err != nil {
		return nil, fmt.Errorf("wait_for: %w", err)
	}
	client, err := o.Run.Clusters.Client(ctx, request.Cluster)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, request.timeout())
	defer cancel()
	var live *control.Object
	window := func(err error) time.Duration {
		if waits && errors.As(err, new(notYetError)) {
			return cluster.Forever
		}
		return 0
	}
	// Polling needs only the right to get the object, where a watch would need it for all of the kind.
	err = cluster.Retry(ctx, window, func(bool) (err error) {
		live, err = lookAt(ctx, client, request, predicate)
		return err
	})
	switch {
	case err == nil:
		live.SetManagedFields(nil)
		return live.Unstructured, nil
	case !errors.As(err, new(notYetError)):
		return nil, err
	case !waits:
		return nil, nil
	}
	return nil, hint.With(fmt.Errorf("after %s, %w", request.timeout(), err),
		"If a resource of this configuration brings that about, add it to depends_on. Otherwise check the name and "+
			"wait_for, or raise timeouts.read. To destroy without the object, pass -refresh=false.")
}

// notYetError says why an object is not as it was asked for, which time may cure.
type notYetError string

func (e notYetError) Error() string { return string(e) }

func lookAt(
	ctx context.Context, client *cluster.Client, request ObjectRequest, predicate health.Predicate,
) (*control.Object, error) {
	resource, err := client.FreshResource(ctx, request.Kind, time.Now())
	if errors.Is(err, cluster.ErrNotServed) {
		return nil, notYetError(err.Error())
	}
	if err != nil {
		return nil, err
	}
	if resource.Namespaced && request.Namespace == "" {
		return nil, hint.With(fmt.Errorf("a %s is in a namespace", request.Kind.Kind), "Give it the namespace.")
	}
	live, err := client.Get(ctx, resource, request.Namespace, request.Name)
	if err != nil {
		return nil, err
	}
	if live == nil {
		return nil, notYetError("it does not exist")
	}
	if reason := predicate.WhyUnmet(live); reason != "" {
		return nil, notYetError(reason)
	}
	return &control.Object{Unstructured: live, Client: client, Resource: resource}, nil
}

// WithoutSecretData takes, in place, a Secret's data from an object, and masks the copies of it in its metadata.
func WithoutSecretData(live *unstructured.Unstructured) {
	if object.KindOf(live) != object.Secret {
		return
	}
	name := live.GetName()
	object.Mask{}.Conceal("", live)
	live.SetName(name)
	delete(live.Object, "data")
}
