package direct

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Observe returns the state of a resource's objects, or nil if it has neither a record nor objects.
func (e *Engine) Observe(ctx context.Context, id string, outline *record.Record) (*record.Observation, error) {
	records, err := e.store(ctx)
	if err != nil {
		return nil, err
	}
	load, shared := records.Load, e.overviewFor(ctx, records, id)
	if shared != nil {
		load = shared.shelf.Load
	}
	stored, err := load(ctx, id)
	rec := cmp.Or(stored, outline)
	if rec == nil || err != nil {
		return nil, err
	}
	e.expectClusters(rec)
	ctx = reaching(ctx, rec.Engine)
	s, err := e.surveyWith(ctx, shared, id, rec.Items())
	if err != nil {
		return nil, err
	}
	if renamed, err := renamedTo(ctx, records, rec, s); err != nil {
		return nil, err
	} else if renamed != nil {
		id, stored, rec = renamed.ID, renamed, renamed
		e.expectClusters(rec)
		if s, err = e.survey(ctx, id, rec.Items()); err != nil {
			return nil, err
		}
	}
	s.readMarkers(rec)
	observation, err := e.observation(ctx, rec, s)
	if err != nil {
		return nil, err
	}
	if err := e.hearsay(ctx, observation, s); err != nil {
		return nil, err
	}
	if observation.Warnings, err = e.clusterWarnings(ctx, rec, s); stored != nil || err != nil {
		return observation, err
	}
	if !slices.ContainsFunc(rec.Entries, func(entry *record.Entry) bool {
		live := s.get(entry.ID)
		return live != nil && owner.IsMarked(live, id)
	}) {
		return nil, nil
	}
	observation.Warnings = append(observation.Warnings, "The record is gone and its objects are not. The next apply makes it again, from what state remembers.")
	return observation, nil
}

func (e *Engine) observation(ctx context.Context, rec *record.Record, s *survey) (*record.Observation, error) {
	observation := &record.Observation{Record: rec, Objects: map[object.ID]record.Observed{}, Health: health.Healthy}
	facts, err := e.factsFor(ctx, rec)
	if err != nil {
		return nil, err
	}
	for _, entry := range rec.Entries {
		if s.unknown[entry.Cluster] || s.hidden[entry.ID] || entry.Role == record.Hooked || rec.Applications.IsHeld(entry.Item) {
			continue
		}
		live := s.get(entry.ID)
		observed, err := inspect(rec, entry, live)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.ID, err)
		}
		observation.Objects[entry.ID] = observed
		switch {
		case entry.Role != record.Rendered:
		case observed.Missing:
			observation.Health = health.Worse(observation.Health, health.Missing)
		case live != nil:
			observation.Health = health.Worse(observation.Health, health.Of(live, facts(entry.Cluster)).Status)
		}
	}
	return observation, nil
}

// factsFor returns each cluster's answers to the questions of health rules.
func (e *Engine) factsFor(ctx context.Context, rec *record.Record) (func(cluster string) health.Facts, error) {
	checks, err := health.Compile(rec.HealthChecks)
	type class struct{ cluster, name string }
	var known sync.Map
	return func(name string) health.Facts {
		return health.Facts{Checks: checks, BindsOnFirstUse: func(storageClass string) bool {
			answer, _ := known.LoadOrStore(class{name, storageClass}, sync.OnceValue(func() bool { return e.bindsOnFirstUse(ctx, name, storageClass) }))
			return answer.(func() bool)()
		}}
	}, err
}

// bindsOnFirstUse answers no when it cannot tell, so that the claim is awaited.
func (e *Engine) bindsOnFirstUse(ctx context.Context, name, storageClass string) bool {
	ctx, cancel := context.WithTimeout(ctx, closingTime)
	defer cancel()
	client, err := e.clusters.Client(ctx, name)
	if err != nil {
		return false
	}
	resource, err := client.Resource(ctx, storagev1.SchemeGroupVersion.WithKind("StorageClass"))
	if err != nil {
		return false
	}
	live, _ := client.Get(ctx, resource, "", storageClass)
	return live != nil && live.Object["volumeBindingMode"] == string(storagev1.VolumeBindingWaitForFirstConsumer)
}
