package direct

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// write brings one object to its manifest, unless it is there already.
func (a *application) write(ctx context.Context, s *step) error {
	client, err := a.clusters.Client(s.Cluster)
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
		a.notes.add(fmt.Sprintf("%s: %s", s.ID, object.Redact(warning, s.manifest.Unstructured)))
	})
	started := time.Now()
	for delay, again := cluster.Backoff(), false; ; again = true {
		if err = a.send(ctx, client, s, again); err == nil {
			return nil
		}
		if time.Since(started) > a.patience(s, err) || cluster.Pause(ctx, delay()) != nil {
			return refusal(s, err)
		}
	}
}

// isCurrent reports whether an object was applied from this manifest and has not drifted.
func (a *application) isCurrent(s *step) (bool, error) {
	entry := *a.entry(s.ID)
	if entry.Role != record.Rendered || entry.Baseline == nil || !reflect.DeepEqual(entry.Ignored, a.record.Rules(s.Item)) ||
		object.Canonical(entry.Manifest) != object.Canonical(s.manifest.Object) {
		return false, nil
	}
	entry.Item = s.Item
	observed, err := inspect(a.record, &entry, a.survey.get(s.ID))
	if err != nil || !observed.IsClean() {
		return false, err
	}
	a.setEntry(s.ID, &entry)
	return true, nil
}

// send makes one attempt. A later attempt starts from what the cluster has by then.
func (a *application) send(ctx context.Context, client *cluster.Client, s *step, again bool) error {
	resource, err := client.Resource(ctx, s.GroupVersionKind())
	if errors.Is(err, cluster.ErrNotServed) {
		if err = client.Rediscover(ctx, time.Now()); err == nil {
			resource, err = client.Resource(ctx, s.GroupVersionKind())
		}
	}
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
	request := s.manifest.DeepCopy()
	if live != nil {
		if live, err = a.reclaim(ctx, client, resource, s, live); err != nil {
			return err
		}
		if request, err = drift.Request(s.manifest.Unstructured, live, rules); err != nil {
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
		Item: s.Item, UID: answer.GetUID(), Manifest: s.manifest.Object, Ignored: rules,
		Baseline: drift.Accept(s.manifest.Object, answer),
		Unproven: a.request.Wait && health.RemovesItself(s.manifest.Unstructured),
	})
	if s.GroupKind() == object.CRD {
		a.lock.Lock()
		a.crdsWritten = time.Now()
		a.lock.Unlock()
	}
	return nil
}

// reclaim takes over the fields of live that the coming apply has to remove.
func (a *application) reclaim(ctx context.Context, client *cluster.Client, resource cluster.Resource, s *step, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var changes []drift.Change
	if entry := a.entry(s.ID); entry.Baseline != nil && entry.APIVersion == s.APIVersion {
		var err error
		if changes, err = entry.Baseline.Compare(entry.Manifest, live, a.record.Rules(s.Item)); err != nil {
			return nil, err
		}
	}
	managedFields := drift.Reclaim(s.manifest.Unstructured, live, changes)
	if managedFields == nil {
		return live, nil
	}
	return client.PatchMetadata(ctx, resource, live, cluster.MetadataPatch{ResourceVersion: live.GetResourceVersion(), ManagedFields: managedFields})
}

// patience returns for how long a write that failed this way is worth repeating.
func (a *application) patience(s *step, err error) time.Duration {
	a.lock.Lock()
	crdIsNew := time.Since(a.crdsWritten) < 10*time.Second
	a.lock.Unlock()
	switch message := err.Error(); {
	case strings.Contains(message, "failed calling webhook"):
		// Its pod may be part of this very application. The timeout bounds the wait.
		return 24 * time.Hour
	case errors.Is(err, cluster.ErrNotServed), apierrors.IsConflict(err), apierrors.IsTooManyRequests(err),
		apierrors.IsServiceUnavailable(err), apierrors.IsServerTimeout(err),
		strings.Contains(message, "could not find the requested resource"),
		strings.Contains(message, "error looking up service account"):
		return time.Minute
	case crdIsNew && !object.IsBuiltIn(s.Group):
		// The server takes a moment to use a CRD's new schema.
		return 3 * time.Second
	}
	return 0
}

func refusal(s *step, cause error) error {
	err := fmt.Errorf("%s: applying %s: %s", s.manifest.Origin, s.ID, object.Redact(cause.Error(), s.manifest.Unstructured))
	switch {
	case hint.Of(cause) != "":
		return hint.With(err, "%s", hint.Of(cause))
	case errors.Is(cause, cluster.ErrNotServed):
		return hint.With(err, "Add whatever installs its CRD to depends_on.")
	case apierrors.IsNotFound(cause) && strings.Contains(cause.Error(), "namespaces"):
		return hint.With(err, "Add that Namespace to the source. sync_policy.create_namespace makes only the destination's.")
	}
	return hint.With(err, "Correct the object, and apply again.")
}

// ensureNamespace makes a destination namespace that is missing. One that something
// else has made is used, and stays that one's.
func (a *application) ensureNamespace(ctx context.Context, client *cluster.Client, s *step) (err error) {
	namespace := implicitNamespace(s.Name)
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
	case owner.Hold(live) != owner.Implicit || owner.Of(live) != a.record.ID:
		live, err = client.Apply(ctx, cluster.Namespaces, namespace)
	}
	if err == nil {
		a.survey.set(s.ID, live)
		a.setEntry(s.ID, &record.Entry{Item: s.Item, UID: live.GetUID()})
	}
	return err
}
