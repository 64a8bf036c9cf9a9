// Package control asks things of a controller through one of its objects, and awaits the answers.
package control

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Object is one object of a controller's, as it was last seen.
type Object struct {
	*unstructured.Unstructured
	Client   *cluster.Client
	Resource cluster.Resource
}

// Get reads an object. It returns nil if there is none, or no such kind.
func Get(
	ctx context.Context, client *cluster.Client, kind schema.GroupVersionKind, namespace, name string,
) (*Object, error) {
	resource, err := client.FreshResource(ctx, kind, time.Now())
	if errors.Is(err, cluster.ErrNotServed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	live, err := client.Get(ctx, resource, namespace, name)
	if live == nil {
		return nil, err
	}
	return &Object{live, client, resource}, nil
}

// Find is Get for a manifest.
func Find(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) (*Object, error) {
	return Get(ctx, client, manifest.GroupVersionKind(), manifest.GetNamespace(), manifest.GetName())
}

func (o *Object) String() string { return object.IDOf("", o.Unstructured).String() }

// Patch merges fields into the object. A nil value removes one.
func (o *Object) Patch(ctx context.Context, fields map[string]any) error {
	live, err := o.Client.Merge(ctx, o.Resource, o.Unstructured, fields)
	if err != nil {
		return fmt.Errorf("patching %s: %w", o, err)
	}
	o.Unstructured = live
	return nil
}

// Annotate sets annotations.
func (o *Object) Annotate(ctx context.Context, annotations map[string]string) error {
	return o.Patch(ctx, map[string]any{"metadata": map[string]any{"annotations": annotations}})
}

// Change is Patch for fields that depend on the object's state. If the object changes first, fields is
// called again. fields returns nil if there is nothing to patch.
func (o *Object) Change(ctx context.Context, fields func() map[string]any) error {
	return o.Try(ctx, func() error {
		patch := fields()
		if patch == nil {
			return nil
		}
		metadata := map[string]any{"resourceVersion": o.GetResourceVersion()}
		maps.Copy(metadata, object.Map(patch, "metadata"))
		patch["metadata"] = metadata
		return o.Patch(ctx, patch)
	})
}

// Try repeats an attempt, with the object read again, for as long as that ends in a conflict.
func (o *Object) Try(ctx context.Context, attempt func() error) error {
	return o.Client.RetryOnConflict(ctx, o.Resource, o.Unstructured, math.MaxInt,
		func(latest *unstructured.Unstructured, _ bool) error {
			if err := o.update(latest); err != nil {
				return err
			}
			return attempt()
		})
}

// ErrDeleted means that an object has gone while it was worked on.
var ErrDeleted = errors.New("has been deleted")

// Reload reads the object again.
func (o *Object) Reload(ctx context.Context) error {
	live, err := o.Client.Get(ctx, o.Resource, o.GetNamespace(), o.GetName())
	if err != nil {
		return err
	}
	return o.update(live)
}

// update takes a later state of the object. live may be nil, or another object of the same name.
func (o *Object) update(live *unstructured.Unstructured) error {
	if live == nil || live.GetUID() != o.GetUID() {
		return fmt.Errorf("%s %w", o, ErrDeleted)
	}
	o.Unstructured = live
	return nil
}

// Await keeps the object current until done, which sees each of its states, holds.
func (o *Object) Await(ctx context.Context, done func() bool) error {
	if done() {
		return nil
	}
	f := &follower{Object: o, done: done}
	query := cluster.ByName(o.Resource, o.GetNamespace(), o.GetName())
	if err := o.Client.Follow(ctx, query, o.GetResourceVersion(), f); err != nil || !f.gone {
		return err
	}
	return fmt.Errorf("%s %w", o, ErrDeleted)
}

// AwaitFor is Await for a while, and reports whether done has held.
func (o *Object) AwaitFor(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	while, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := o.Await(while, done)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return false, nil
	}
	return err == nil, err
}

type follower struct {
	*Object
	done func() bool
	gone bool
}

func (f *follower) Listed(items []unstructured.Unstructured) bool {
	if len(items) == 0 {
		f.gone = true
		return true
	}
	return f.Changed(&items[0], false)
}

func (f *follower) Changed(live *unstructured.Unstructured, deleted bool) bool {
	if deleted || live.GetUID() != f.GetUID() {
		f.gone = true
		return true
	}
	f.Unstructured = live
	return f.done()
}

// Decode returns the fields of an object as a Go type. Those that have another type stay empty.
func Decode[T any](obj *unstructured.Unstructured) (decoded T) {
	_ = json.Unmarshal([]byte(object.Canonical(obj.Object)), &decoded)
	return decoded
}

// Token returns a text that no other request has.
func Token() string { return strings.ToLower(rand.Text()) }
