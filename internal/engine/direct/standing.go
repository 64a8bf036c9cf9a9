package direct

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// subjectOf returns an application or a set as its controller has it. entriesAt gives the objects of a path.
func (e *Engine) subjectOf(ctx context.Context, path string, application record.Application, entriesAt func(path string) []*record.Entry) (subject engine.Subject, err error) {
	subject.Revisions = application.Reviewed.Revisions
	where := cluster.Home
	for _, entry := range entriesAt(path) {
		if entry.HandedTo != spec.Direct {
			subject.Objects = append(subject.Objects, manifestOf(entry))
		} else if application.IsSet() {
			subject.Generated = append(subject.Generated, manifestOf(entry))
		}
	}
	for _, entry := range entriesAt(record.Parent(path)) {
		if entry.AppliedBy == spec.ArgoCD && entry.GroupKind() == application.Identity.GroupKind() && entry.Name == application.Identity.Name {
			subject.Objects, where = []*unstructured.Unstructured{manifestOf(entry)}, entry.Cluster
		}
	}
	if subject.Objects == nil {
		return subject, errNoSubject
	}
	subject.Client, err = e.clusters.Client(ctx, where)
	return subject, err
}

var errNoSubject = errors.New("the controller has no object for the application")

// manifestOf returns at least the identity of an object, also of one whose record was lost.
func manifestOf(entry *record.Entry) *unstructured.Unstructured {
	if entry.Manifest != nil {
		return &unstructured.Unstructured{Object: entry.AsShown()}
	}
	manifest := &unstructured.Unstructured{}
	manifest.SetGroupVersionKind(entry.GroupVersionKind())
	manifest.SetNamespace(entry.Namespace)
	manifest.SetName(entry.Name)
	return manifest
}

// standings asks the controller about some applications, by path.
func (e *Engine) standings(ctx context.Context, rec *record.Record, paths []string) (map[string]plan.Standing, error) {
	byPath := map[string][]*record.Entry{}
	for _, entry := range rec.Entries {
		for _, path := range entry.Paths {
			byPath[path] = append(byPath[path], entry)
		}
	}
	var lock sync.Mutex
	standings := map[string]plan.Standing{}
	return standings, forEach(paths, func(path string) error {
		subject, err := e.subjectOf(ctx, path, rec.Applications[path], func(path string) []*record.Entry { return byPath[path] })
		if errors.Is(err, errNoSubject) || errors.Is(err, cluster.ErrUnknownCluster) {
			return nil
		} else if err != nil {
			return err
		}
		standing, err := e.controllers[rec.Engine].Standing(ctx, subject)
		lock.Lock()
		defer lock.Unlock()
		standings[path] = standing
		return err
	})
}

// Standings asks the controller about some applications and sets of a tree.
func (e *Engine) Standings(ctx context.Context, t *tree.Tree, paths []string) (map[string]plan.Standing, error) {
	target := plan.TargetOf(t, nil, nil)
	wanted := &record.Record{Engine: t.Root.Engine, Applications: target.Applications}
	for i, obj := range t.Objects {
		wanted.Entries = append(wanted.Entries, &record.Entry{Item: target.Items[i], Forms: record.FormsOf(obj)})
	}
	return e.standings(reaching(ctx, wanted.Engine), wanted, paths)
}

// reaching returns the context for the requests about a resource that has one of these engines.
func reaching(ctx context.Context, engines ...spec.Engine) context.Context {
	if slices.Contains(engines, spec.ArgoCD) {
		return cluster.WithOptionalDestinations(ctx)
	}
	return ctx
}

// hearsay adds to an observation what the controller says of the destinations that are out of reach.
func (e *Engine) hearsay(ctx context.Context, observation *plan.Observation, s *survey) error {
	rec := observation.Record
	var paths []string
	for path, application := range rec.Applications {
		if rec.Engine != spec.Direct && s.unknown[application.Cluster] && !application.Gone && !application.Held {
			paths = append(paths, path)
		}
	}
	standings, err := e.standings(ctx, rec, paths)
	for _, standing := range standings {
		observation.Health = health.Worse(observation.Health, standing.Health)
	}
	for _, entry := range rec.Entries {
		if s.unknown[entry.Cluster] && standings[entry.Paths[0]].HasDrifted(entry.ID) {
			observation.Objects[entry.ID] = plan.Observed{Notes: []string{plan.OutOfSync}}
		}
	}
	return err
}

// inspectDelegated is inspect for an object that a controller applies.
func inspectDelegated(rec *record.Record, entry *record.Entry, live *unstructured.Unstructured) (observed plan.Observed, err error) {
	if live == nil || live.GetDeletionTimestamp() != nil {
		return plan.Observed{Missing: !entry.Absent && !health.RemovesItself(entry.Object())}, nil
	}
	if entry.Baseline == nil || live.GetAPIVersion() != entry.APIVersion {
		return observed, nil
	}
	rules := rec.Rules(entry.Item)
	if len(rules) > 0 {
		observed.Managed = drift.Managed(entry.Manifest, live)
	}
	observed.Changes, err = entry.Baseline.Compare(entry.Manifest, live, rules)
	// No controller removes a field that it has not set.
	observed.Changes = slices.DeleteFunc(observed.Changes, func(change drift.Change) bool { return change.Verb == drift.Added })
	return withoutRewrites(observed, entry, live), err
}

// withoutRewrites drops what Argo CD does to its own objects whenever it stores them: it adds and removes empty fields.
func withoutRewrites(observed plan.Observed, entry *record.Entry, live *unstructured.Unstructured) plan.Observed {
	if !spec.IsNodeKind(entry.GroupKind()) {
		return observed
	}
	observed.Changes = slices.DeleteFunc(observed.Changes, func(change drift.Change) bool {
		sent, _ := change.Path.Get(entry.Manifest)
		found, _ := change.Path.Get(live.Object)
		return change.Verb != drift.Added && reflect.DeepEqual(object.WithoutZeros(sent), object.WithoutZeros(found))
	})
	return observed
}
