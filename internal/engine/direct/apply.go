package direct

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// Recording how far an apply got must work after its time is up, or after Ctrl-C.
const closingTime = 30 * time.Second

// applier is one apply under way.
type applier struct {
	*Engine
	request engine.Apply
	store   record.Store
	record  *record.Record
	target  plan.Target
	survey  *survey
	notes   notes

	// steps holds one step for each object that is wanted.
	steps []*step

	// continued holds the applications of which the tree still wants an object.
	continued map[string]bool
	// moved holds those that have another destination or release name than they had.
	moved map[string]bool

	lock    sync.Mutex
	entries map[object.ID]*record.Entry
	// crdsWritten is when a CRD was last written.
	crdsWritten time.Time
}

// Apply converges on a tree: the record first, then the objects, then what has left.
func (e *Engine) Apply(ctx context.Context, request engine.Apply) (engine.Result, error) {
	if other, found := e.applied.LoadOrStore(request.ID, request.Instance); found && other != request.Instance {
		return engine.Result{}, hint.With(fmt.Errorf("two resources have the id %s", request.ID), "Give one of them another name.")
	}
	a := &applier{Engine: e, request: request, entries: map[object.ID]*record.Entry{}, continued: map[string]bool{}, moved: map[string]bool{}}
	if err := a.prepare(ctx); err != nil {
		return engine.Result{}, err
	}
	if request.LeaveDrift {
		return a.saveSettings(ctx)
	}
	if err := a.begin(ctx); err != nil {
		return engine.Result{}, err
	}
	err := a.converge(ctx)
	if err == nil {
		err = a.prune(ctx)
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closingTime)
	defer cancel()
	err = errors.Join(err, a.finish(closing, err == nil))
	observation, observeErr := a.observation(closing, a.record, a.survey)
	slices.Sort(a.notes.all)
	return engine.Result{Observation: observation, Warnings: slices.Compact(a.notes.all)}, errors.Join(err, observeErr)
}

// begin lists, in the stored record, every object that this apply may write.
func (a *applier) begin(ctx context.Context) error {
	err := forEach(a.steps, func(s *step) error {
		if err := a.checkOwner(s, a.survey.get(s.ID)); err != nil {
			return fmt.Errorf("%s: %w", s.origin, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, s := range a.steps {
		if a.entries[s.ID] == nil && (s.Role == record.Rendered || a.survey.get(s.ID) == nil) {
			a.entries[s.ID] = &record.Entry{Item: s.Item, Forms: s.Forms}
		}
	}
	for _, item := range a.target.Held {
		a.entries[item.ID].Item = item
	}
	for _, hook := range a.target.Hooks {
		if item := hook.RealItem(hook.Object().GetName()); item.Name != "" && a.entries[item.ID] == nil {
			a.entries[item.ID] = &record.Entry{Item: item, Forms: hook.Forms}
		}
	}
	a.record.Begin(a.request.Ledger, a.request.Vault)
	a.record.Unfinished = true
	a.collectEntries()
	return saveFirst(ctx, a.store, a.record)
}

func (a *applier) prune(ctx context.Context) error {
	a.collectEntries()
	// A CRD of this apply may have retired the version in which an object was recorded.
	for name := range a.record.Clusters {
		if client, err := a.clusters.Client(ctx, name); err == nil {
			if err := client.Rediscover(ctx, a.crdsWritten); err != nil {
				return err
			}
		}
	}
	r := remover{Engine: a.Engine, record: a.record, survey: a.survey, notes: &a.notes, wanted: map[types.UID]bool{}, continued: a.continued}
	for _, s := range a.steps {
		r.wanted[a.entry(s.ID).UID] = true
	}
	err := r.remove(ctx, a.target.Removals(a.record.Items()))
	clear(a.entries)
	for _, entry := range a.record.Entries {
		a.entries[entry.ID] = entry
	}
	return err
}

// finish stores what was applied. If that fails, the stored record stays unfinished.
func (a *applier) finish(ctx context.Context, succeeded bool) error {
	a.collectEntries()
	if !succeeded {
		return a.store.Save(ctx, a.record)
	}
	finished := *a.record
	finished.Unfinished, finished.Revisions, finished.FormerIDs = false, a.request.Revisions, nil
	target := plan.TargetOf(a.request.Tree, finished.Items(), finished.Applications)
	finished.Applications, finished.Hooks = target.Applications, target.AllHooks(finished.Hooks)
	finished.Declarations = a.target.Declarations(finished.Declarations)
	finished.Finish(a.request.Ledger)
	finished.Applies++
	if err := a.store.Save(ctx, &finished); err != nil {
		return err
	}
	if err := deleteFormer(ctx, a.store, a.record); err != nil {
		a.notes.add(fmt.Sprintf("The record under the former name is still there: %v.", err))
	}
	a.record = &finished
	return nil
}

// deleteFormer deletes the records that a rename has left behind.
func deleteFormer(ctx context.Context, store record.Store, rec *record.Record) error {
	return forEach(rec.FormerIDs, func(id string) error {
		former, err := store.Load(ctx, id)
		if former == nil || former.Instance != rec.Instance {
			return err
		}
		return store.Delete(ctx, id)
	})
}

func (a *applier) saveSettings(ctx context.Context) (engine.Result, error) {
	a.record.Revisions = a.request.Revisions
	if err := a.store.Save(ctx, a.record); err != nil {
		return engine.Result{}, err
	}
	observation, err := a.observation(ctx, a.record, a.survey)
	return engine.Result{Observation: observation}, err
}

// entry returns an object's entry, or an empty one.
func (a *applier) entry(id object.ID) *record.Entry {
	a.lock.Lock()
	defer a.lock.Unlock()
	if entry := a.entries[id]; entry != nil {
		return entry
	}
	return &record.Entry{}
}

// setEntry replaces an object's entry, or removes it if entry is nil.
func (a *applier) setEntry(id object.ID, entry *record.Entry) {
	a.lock.Lock()
	defer a.lock.Unlock()
	if entry == nil {
		delete(a.entries, id)
	} else {
		a.entries[id] = entry
	}
}

func (a *applier) collectEntries() {
	a.record.Entries = slices.SortedFunc(maps.Values(a.entries), func(a, b *record.Entry) int { return a.Compare(b.ID) })
}
