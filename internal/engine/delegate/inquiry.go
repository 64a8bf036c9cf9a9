package delegate

import (
	"context"
	"errors"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Inquiry asks a controller about the applications of a resource. It changes nothing.
type Inquiry struct {
	Reader     live.Reader
	Controller Controller
}

// Standings tells how far the controller is with some applications and sets of rec, by path.
func (q Inquiry) Standings(
	ctx context.Context, rec *record.Record, paths []string,
) (map[string]record.Standing, error) {
	return ask(ctx, q.Reader.Clusters, rec, paths, q.Controller.Standing)
}

// ObserveUnreachable adds to an observation the controller's status of the destinations that the provider cannot read.
func (q Inquiry) ObserveUnreachable(
	ctx context.Context, observation *record.Observation, snapshot *live.Snapshot,
) error {
	rec := observation.Record
	var paths []string
	for path, application := range rec.Applications {
		if application.IsActive() && snapshot.IsUnknownCluster(application.Cluster) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	standings, err := q.Standings(ctx, rec, paths)
	for _, standing := range standings {
		observation.Health = health.Worse(observation.Health, standing.Health)
	}
	for _, entry := range rec.Entries {
		if snapshot.IsUnknownCluster(entry.Cluster) && standings[entry.Path()].HasDrifted(entry.ID) {
			observation.Objects[entry.ID] = record.Observed{Notes: []string{record.OutOfSync}}
		}
	}
	return err
}

// ask puts a question about each of the paths, and returns the answers by path.
// There is none for an application whose controller is out of reach.
func ask[T any](
	ctx context.Context, clusters cluster.Access, rec *record.Record, paths []string,
	question func(context.Context, Subject) (T, error),
) (map[string]T, error) {
	byPath := map[string][]*record.Entry{}
	for _, entry := range rec.Entries {
		for _, path := range entry.Paths {
			byPath[path] = append(byPath[path], entry)
		}
	}
	entriesAt := func(path string) []*record.Entry { return byPath[path] }
	var lock sync.Mutex
	answers := map[string]T{}
	err := parallel.Each(paths, func(path string) error {
		subject, err := subjectOf(ctx, clusters, path, rec.Applications[path], entriesAt)
		if errors.Is(err, errNoSubject) || errors.Is(err, cluster.ErrUnknownCluster) {
			return nil
		}
		if err != nil {
			return err
		}
		answer, err := question(ctx, subject)
		lock.Lock()
		defer lock.Unlock()
		answers[path] = answer
		return err
	})
	return answers, err
}
