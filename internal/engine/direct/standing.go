package direct

import (
	"context"
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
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
		if entry.AppliedBy.Nests() && entry.GroupKind() == application.Identity.GroupKind() && entry.Name == application.Identity.Name {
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
func (e *Engine) standings(ctx context.Context, rec *record.Record, paths []string) (map[string]record.Standing, error) {
	return askAbout(ctx, e, rec, paths, e.controllers[rec.Engine].Standing)
}

// askAbout returns the answers by path. There is none for an application whose controller is out of reach.
func askAbout[T any](ctx context.Context, e *Engine, rec *record.Record, paths []string, ask func(context.Context, engine.Subject) (T, error)) (map[string]T, error) {
	byPath := map[string][]*record.Entry{}
	for _, entry := range rec.Entries {
		for _, path := range entry.Paths {
			byPath[path] = append(byPath[path], entry)
		}
	}
	var lock sync.Mutex
	answers := map[string]T{}
	return answers, forEach(paths, func(path string) error {
		subject, err := e.subjectOf(ctx, path, rec.Applications[path], func(path string) []*record.Entry { return byPath[path] })
		if errors.Is(err, errNoSubject) || errors.Is(err, cluster.ErrUnknownCluster) {
			return nil
		} else if err != nil {
			return err
		}
		answer, err := ask(ctx, subject)
		lock.Lock()
		defer lock.Unlock()
		answers[path] = answer
		return err
	})
}

// Standings asks the controller about some applications and sets of a tree.
func (e *Engine) Standings(ctx context.Context, t *tree.Tree, paths []string) (map[string]record.Standing, error) {
	return e.standings(reaching(ctx, t.Root.Engine), recordOf(t, plan.TargetOf(t, nil, nil)), paths)
}

// recordOf returns as much of a record for a tree as it takes to ask a controller about that.
func recordOf(t *tree.Tree, target plan.Target) *record.Record {
	wanted := &record.Record{Engine: t.Root.Engine, Applications: target.Applications, Hooks: target.Hooks}
	for i, obj := range t.Objects {
		wanted.Entries = append(wanted.Entries, &record.Entry{Item: target.Items[i], Forms: obj.Forms()})
	}
	return wanted
}

// hearsay adds to an observation what the controller says of the destinations that are out of reach.
func (e *Engine) hearsay(ctx context.Context, observation *record.Observation, s *survey) error {
	rec := observation.Record
	var paths []string
	for path, application := range rec.Applications {
		if rec.Engine != spec.Direct && s.unknown[application.Cluster] && !application.Gone && !application.Held {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	standings, err := e.standings(ctx, rec, paths)
	for _, standing := range standings {
		observation.Health = health.Worse(observation.Health, standing.Health)
	}
	for _, entry := range rec.Entries {
		if s.unknown[entry.Cluster] && standings[entry.Paths[0]].HasDrifted(entry.ID) {
			observation.Objects[entry.ID] = record.Observed{Notes: []string{record.OutOfSync}}
		}
	}
	return err
}
