package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// write brings one object to its manifest, unless it is there already. It holds one of the slots while it sends.
func (a *applier) write(ctx context.Context, s *step, slots chan struct{}) error {
	client, err := a.clusters.Client(ctx, s.Cluster)
	if err != nil {
		return err
	}
	s.before = a.survey.get(s.ID)
	if s.Role == record.Implicit {
		a.touch(s.ID)
		if err := cluster.Retry(ctx, patience, func(bool) error { return a.ensureNamespace(ctx, client, s) }); err != nil {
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
	defer a.progress.Await(s.ID.String(), "")
	limit := a.patienceFor(s.Item)
	err = cluster.Retry(ctx, func(err error) time.Duration { return max(limit(err), a.schemaPatience(s)) }, func(again bool) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		err := a.send(ctx, client, s, again)
		if err != nil && limit(err) > 0 {
			a.progress.Await(s.ID.String(), summarize(err))
		}
		return err
	})
	if errors.Is(err, errTaken) {
		// A rollback has nothing of it to take back.
		a.untouch(s.ID)
		return fmt.Errorf("%s: applying %s: %w", s.origin, s.ID, err)
	} else if err != nil {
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
	// A write that went unrecorded may have added a field, which no comparison shows.
	if a.survey.get(s.ID) != nil && a.mayBeWritten(s.ID) {
		return false, nil
	}
	entry.Item, entry.Forms = s.Item, s.Forms
	observed, err := inspect(a.record, &entry, a.survey.get(s.ID))
	observed.Changes = slices.DeleteFunc(observed.Changes, func(change drift.Change) bool {
		return slices.ContainsFunc(a.concededOf(s), change.Path.HasPrefix)
	})
	if err != nil || !observed.IsClean() {
		return false, err
	}
	a.setEntry(entry)
	return true, nil
}

// mayBeWritten reports whether this apply, or one that did not finish, may have changed an object.
func (a *applier) mayBeWritten(id object.ID) bool {
	a.lock.Lock()
	defer a.lock.Unlock()
	return a.resumes || a.touched[id]
}

// concededOf returns the fields of an object that are left to a controller, for as long as their source stays the same.
func (a *applier) concededOf(s *step) []field.Path {
	return slices.DeleteFunc(slices.Clone(a.request.Conceded[s.ID]), func(path field.Path) bool {
		was, _ := path.Get(a.entry(s.ID).Manifest)
		now, found := path.Get(s.Manifest)
		return !found || !reflect.DeepEqual(was, now)
	})
}

// copyFields returns obj, or a copy of it, with some fields as source has them.
func copyFields(obj *unstructured.Unstructured, source map[string]any, paths []field.Path) *unstructured.Unstructured {
	if len(paths) > 0 {
		obj = obj.DeepCopy()
	}
	for _, path := range paths {
		if value, found := path.Get(source); found {
			path.Set(obj.Object, value)
		}
	}
	return obj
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
	} else if live == nil && s.late.Load() {
		if err := a.checkStillFree(ctx, client, resource, s); err != nil {
			return err
		}
	}
	return overLatest(ctx, client, resource, live, func(live *unstructured.Unstructured, version string) error {
		return a.sendOver(ctx, client, resource, s, live, version)
	})
}

// sendOver writes over live, which is nil if the object does not exist. version, unless it is empty, is a precondition.
func (a *applier) sendOver(ctx context.Context, client *cluster.Client, resource cluster.Resource, s *step, live *unstructured.Unstructured, version string) (err error) {
	if err := cmp.Or(a.checkNotTaken(s.ID, live), a.checkOwner(s, live)); err != nil {
		return err
	}
	if a.touch(s.ID); live == nil {
		// It may have gone during this apply, and the record must not hold on to its UID.
		if err := a.expectNew(ctx, s.Item, s.Forms); err != nil {
			return err
		}
	}
	conceded := a.concededOf(s)
	var answer *unstructured.Unstructured
	if live != nil && a.wantsAnew(s, live) {
		answer, err = a.makeAnew(ctx, client, resource, s, live)
	} else if answer, err = a.update(ctx, client, resource, s, live, version, conceded); live != nil && len(cluster.ImmutableFields(err)) > 0 && a.isForced(s) {
		answer, err = a.makeAnew(ctx, client, resource, s, live)
	}
	if err == nil && owner.Disclaimer(answer) != "" {
		answer, err = client.PatchMetadata(ctx, resource, answer, cluster.MetadataPatch{Annotations: map[string]*string{owner.DisclaimerKey: nil}})
	}
	if err != nil {
		return err
	}
	a.survey.set(s.ID, answer)
	a.sawOwner(s.ID, answer)
	a.setEntry(record.Entry{
		Item: s.Item, UID: answer.GetUID(), Forms: s.Forms, Ignored: a.record.Rules(s.Item),
		// What is conceded goes on differing, so that the plan goes on warning of it.
		Baseline: drift.Accept(s.Manifest, copyFields(answer, s.Manifest, conceded)),
		Unproven: (a.request.Wait || s.gates.Load()) && health.RemovesItself(s.Object()),
	})
	if s.GroupKind() == object.CRD {
		a.lock.Lock()
		a.crdsWritten = time.Now()
		a.lock.Unlock()
	}
	return nil
}

// update applies a manifest over live, which is nil if the object does not exist.
func (a *applier) update(ctx context.Context, client *cluster.Client, resource cluster.Resource, s *step, live *unstructured.Unstructured, version string, conceded []field.Path) (*unstructured.Unstructured, error) {
	request := s.Object().DeepCopy()
	if live != nil {
		var managedFields []metav1.ManagedFieldsEntry
		var err error
		if request, managedFields, err = requestOver(s, live, a.entry(s.ID), a.record.Rules(s.Item)); err != nil {
			return nil, err
		}
		if version != "" {
			request.SetResourceVersion(version)
		}
		if request = copyFields(request, live.Object, conceded); managedFields != nil {
			if live, err = client.PatchMetadata(ctx, resource, live, cluster.MetadataPatch{ResourceVersion: live.GetResourceVersion(), ManagedFields: managedFields}); err != nil {
				return nil, err
			}
			request.SetResourceVersion(live.GetResourceVersion())
		}
	}
	owner.Mark(request, a.record.ID)
	return a.submit(ctx, client, resource, s.Item, request)
}

// submit applies a request. With Validate=false the fields that its kind does not have are dropped, as by kubectl.
func (o *operation) submit(ctx context.Context, client *cluster.Client, resource cluster.Resource, item record.Item, request *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	for {
		answer, err := client.Apply(ctx, resource, request)
		if o.record.Applications.Option(item, "Validate") != "false" {
			return answer, err
		}
		dropped := cluster.DropUndeclared(request, err)
		if len(dropped) == 0 {
			return answer, err
		}
		o.notes.add(fmt.Sprintf("%s: its kind has no field %s, and Validate=false lets that be dropped.", item.ID, dropped[0]))
	}
}

// requestOver returns what to send over live, and the managedFields, if any, that take over what this has to remove.
func requestOver(s *step, live *unstructured.Unstructured, entry *record.Entry, rules ignore.Rules) (*unstructured.Unstructured, []metav1.ManagedFieldsEntry, error) {
	manifest := s.Object()
	request, err := drift.Request(manifest, live, rules)
	if err != nil {
		return nil, nil, err
	}
	var sent field.Set
	var changes []drift.Change
	if entry.Baseline != nil && entry.APIVersion == manifest.GetAPIVersion() {
		sent = entry.Baseline.Fields
		if changes, err = entry.Baseline.Compare(entry.Manifest, live, rules); err != nil {
			return nil, nil, err
		}
	}
	if changes, err = withSurplus(changes, s.Item, manifest.Object, live, rules); err != nil {
		return nil, nil, err
	}
	return request, drift.Reclaim(request, live, sent, entry.Manifest, changes), nil
}
