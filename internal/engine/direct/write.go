package direct

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// write brings one object to its manifest, unless it is there already. It holds one of the slots while it sends.
func (a *applier) write(ctx context.Context, s *step, slots chan struct{}) error {
	client, err := a.clusters.Client(ctx, s.Cluster)
	if err != nil {
		return err
	}
	if s.Role == record.Implicit {
		if err := a.ensureNamespace(ctx, client, s); err != nil {
			return fmt.Errorf("creating %s: %w", s.ID, err)
		}
		return nil
	}
	if current, err := a.isCurrent(s); current || err != nil {
		return err
	}
	ctx = cluster.WithWarnings(ctx, func(warning string) {
		a.notes.add(fmt.Sprintf("%s: %v", s.ID, redacted(errors.New(warning), s.Forms, s.before)))
	})
	err = retry(ctx, func(err error) time.Duration { return max(patience(err), a.schemaPatience(s)) }, func(again bool) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		return a.send(ctx, client, s, again)
	})
	if err != nil {
		return refusal(s, err)
	}
	return nil
}

// isCurrent reports whether an object was applied from this manifest and has not drifted.
func (a *applier) isCurrent(s *step) (bool, error) {
	entry := *a.entry(s.ID)
	if entry.Role != record.Rendered || entry.Baseline == nil || object.Canonical(entry.Manifest) != object.Canonical(s.Manifest) {
		return false, nil
	}
	if a.survey.get(s.ID) != nil && object.Canonical(entry.Ignored) != object.Canonical(a.record.Rules(s.Item)) {
		return false, nil
	}
	entry.Item, entry.Forms = s.Item, s.Forms
	observed, err := inspect(a.record, &entry, a.survey.get(s.ID))
	if err != nil || !observed.IsClean() {
		return false, err
	}
	a.setEntry(s.ID, &entry)
	return true, nil
}

// send makes one attempt. A later attempt starts from what the cluster has by then.
func (a *applier) send(ctx context.Context, client *cluster.Client, s *step, again bool) error {
	resource, err := client.FreshResource(ctx, s.GroupVersionKind(), time.Now())
	if err != nil {
		return err
	}
	live := a.survey.get(s.ID)
	if again || live != nil && live.GetAPIVersion() != s.APIVersion {
		if live, err = client.Get(ctx, resource, s.Namespace, s.Name); err != nil {
			return err
		}
	}
	rules := a.record.Rules(s.Item)
	request := s.Object().DeepCopy()
	if live != nil {
		if request, err = a.requestOver(ctx, client, resource, s, live); err != nil {
			return err
		}
	}
	owner.Mark(request, a.record.ID)
	answer, err := client.Apply(ctx, resource, request)
	if err == nil && owner.Hold(answer) != "" {
		answer, err = client.PatchMetadata(ctx, resource, answer, cluster.MetadataPatch{Annotations: map[string]*string{owner.HoldKey: nil}})
	}
	if err != nil {
		return err
	}
	a.survey.set(s.ID, answer)
	a.setEntry(s.ID, &record.Entry{
		Item: s.Item, UID: answer.GetUID(), Forms: s.Forms, Ignored: rules,
		Baseline: drift.Accept(s.Manifest, answer),
		Unproven: a.request.Wait && health.RemovesItself(s.Object()),
	})
	if s.GroupKind() == object.CRD {
		a.lock.Lock()
		a.crdsWritten = time.Now()
		a.lock.Unlock()
	}
	return nil
}

// requestOver returns what to send over live, and takes over the fields that this has to remove.
func (a *applier) requestOver(ctx context.Context, client *cluster.Client, resource cluster.Resource, s *step, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if err := a.checkOwner(s, live); err != nil {
		return nil, err
	}
	entry, rules := a.entry(s.ID), a.record.Rules(s.Item)
	request, err := drift.Request(s.Object(), live, rules)
	if err != nil {
		return nil, err
	}
	var sent field.Set
	var changes []drift.Change
	if entry.Baseline != nil && entry.APIVersion == s.APIVersion {
		sent = entry.Baseline.Fields
		if changes, err = entry.Baseline.Compare(entry.Manifest, live, rules); err != nil {
			return nil, err
		}
	}
	managedFields := drift.Reclaim(request, live, sent, entry.Manifest, changes)
	if managedFields == nil {
		return request, nil
	}
	live, err = client.PatchMetadata(ctx, resource, live, cluster.MetadataPatch{ResourceVersion: live.GetResourceVersion(), ManagedFields: managedFields})
	if err == nil {
		request.SetResourceVersion(live.GetResourceVersion())
	}
	return request, err
}

// schemaPatience allows for the moment that the server takes to use a CRD's new schema.
func (a *applier) schemaPatience(s *step) time.Duration {
	a.lock.Lock()
	defer a.lock.Unlock()
	if time.Since(a.crdsWritten) < 10*time.Second && !object.IsBuiltIn(s.Group) {
		return 3 * time.Second
	}
	return 0
}

func refusal(s *step, cause error) error {
	err := fmt.Errorf("%s: applying %s: %w", s.origin, s.ID, redacted(cause, s.Forms, s.before))
	switch {
	case errors.Is(cause, cluster.ErrNotServed):
		return hint.With(err, "Add whatever installs its CRD to depends_on.")
	case apierrors.IsNotFound(cause) && strings.Contains(cause.Error(), "namespaces"):
		return hint.With(err, "Add that Namespace to the source. sync_policy.create_namespace makes only the destination's.")
	}
	return hint.With(err, "Correct the object, and apply again.")
}

// ensureNamespace makes a destination namespace that is missing. One that something
// else has made is used, and stays that one's.
func (a *applier) ensureNamespace(ctx context.Context, client *cluster.Client, s *step) (err error) {
	namespace := cluster.ImplicitNamespace(s.Name)
	owner.Mark(namespace, a.record.ID)
	entry := a.entry(s.ID)
	live := a.survey.get(s.ID)
	switch {
	case live == nil:
		// Unlike an apply, this cannot undo the work of an application that renders it.
		if live, err = client.Create(ctx, cluster.Namespaces, namespace); apierrors.IsAlreadyExists(err) {
			a.setEntry(s.ID, nil)
			return nil
		}
	case !a.record.Names().Owns(live, entry.UID):
		a.setEntry(s.ID, nil)
		return nil
	default:
		err = mark(ctx, client, cluster.Namespaces, live, a.record.ID, owner.Implicit)
	}
	if err == nil {
		a.survey.set(s.ID, live)
		a.setEntry(s.ID, &record.Entry{Item: s.Item, UID: live.GetUID()})
	}
	return err
}

// mark gives live an owner's id, which a rename has changed, and a hold. It changes nothing else.
func mark(ctx context.Context, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured, id, hold string) error {
	if owner.Of(live) == id && owner.Hold(live) == hold {
		return nil
	}
	patch := cluster.MetadataPatch{
		UID:         live.GetUID(),
		Labels:      map[string]string{owner.Key: owner.Hash(id)},
		Annotations: map[string]*string{owner.Key: &id},
	}
	if hold != "" {
		patch.Annotations[owner.HoldKey] = &hold
	}
	_, err := client.PatchMetadata(ctx, resource, live, patch)
	return err
}
