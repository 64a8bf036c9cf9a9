package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// applier is one apply under way.
type applier struct {
	*operation
	request engine.Apply
	real    *plan.Real
	target  plan.Target

	// steps holds one step for each object that is wanted.
	steps []*step
	// continued holds the applications of which the tree still wants an object.
	continued map[string]bool
	// moved holds those that have another destination or release name than they had.
	moved map[string]bool
	// known are the entries that the record had, and found the live objects, before the first write.
	known map[object.ID]*record.Entry
	found map[object.ID]*unstructured.Unstructured
	// resumes reports that an earlier apply did not finish, and may have written more than the record says.
	resumes bool

	// takesOver reports that a create has found its record finished, by a run whose result Terraform did not store.
	takesOver bool
	// formerEngine is the one that the record had.
	formerEngine spec.Engine
	// deliverers are the names under which a controller has, or has had, the resource's applications.
	deliverers map[string]bool
	// started holds the paths of the applications whose workloads a controller may have changed.
	started sync.Map

	// crdsWritten is when a CRD was last written. It is under the operation's lock.
	crdsWritten time.Time
}

// Apply converges on a tree: the record first, then the objects, then what has left.
func (e *Engine) Apply(ctx context.Context, request engine.Apply) (result engine.Result, err error) {
	if other, found := e.applied.LoadOrStore(request.ID, request.Instance); found && other != request.Instance {
		return result, hint.With(fmt.Errorf("two resources have the id %s", request.ID), "Give one of them another name.")
	}
	ctx, o, err := e.start(ctx, request.Progress, request.ID, cmp.Or(request.PriorID, request.ID))
	defer func() { result.Warnings = o.end(ctx, err) }()
	if err != nil {
		return result, err
	}
	o.adoption, o.predecessor = request.Adoption, request.Predecessor
	a := &applier{operation: o, request: request, continued: map[string]bool{}, moved: map[string]bool{}}
	if a.real, err = request.Render(ctx); err != nil {
		return result, err
	}
	ctx = reaching(ctx, a.real.Tree.Root.Engine)
	if err := a.prepare(ctx); err != nil {
		return result, err
	}
	if request.LeaveDrift {
		a.record.Revisions = request.Revisions
		err = a.save(ctx)
	} else {
		err = a.begin(ctx)
	}
	if err != nil {
		return result, err
	}
	if !request.LeaveDrift {
		result, err = a.run(ctx)
	}
	if a.record == nil {
		return result, err
	}
	closing, cancel := afterwards(ctx, closingTime)
	defer cancel()
	observation, observeErr := a.observation(closing, a.record, a.survey)
	result.Observation = observation
	return result, errors.Join(err, observeErr)
}

func (a *applier) run(ctx context.Context) (engine.Result, error) {
	w := a.newWalk()
	err := w.run(ctx, a.request.Wait)
	if w.supersedeHookObjects(); err != nil {
		return a.recover(ctx, err, w.finished())
	}
	if err := a.prune(ctx); err != nil {
		// The new render is up and ready, and going back would bring back what was to go.
		a.promote(w.root)
		return engine.Result{Aftermath: "The new objects are ready, and stay."}, errors.Join(err, a.saveLast(ctx))
	}
	if err := a.endRename(ctx); err != nil {
		return engine.Result{Aftermath: kept}, errors.Join(err, a.saveLast(ctx))
	}
	return engine.Result{}, a.finish(ctx)
}

// begin lists, in the stored record, every object that this apply may write.
func (a *applier) begin(ctx context.Context) error {
	var errs []error
	for _, s := range a.steps {
		live := a.survey.get(s.ID)
		if err := cmp.Or(a.checkOwner(s, live), checkAdoption(a.real.Tree, a.record.Names(), s, live, a.entry(s.ID))); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.origin, err))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	if err := a.transfer(ctx); err != nil {
		return err
	}
	a.formerEngine, a.record.Engine = a.record.Engine, a.real.Tree.Root.Engine
	a.expectSteps()
	for _, item := range a.target.Held {
		entry := *a.entry(item.ID)
		entry.Item = item
		a.setEntry(entry)
	}
	a.record.Begin(a.real.Ledger, a.real.Vault)
	a.record.Unfinished = true
	return a.save(ctx)
}

// expectSteps gives an entry to each object and hook that may be written. One that is about to be made has no UID.
func (a *applier) expectSteps() {
	for _, s := range a.steps {
		switch entry := *a.entry(s.ID); {
		case s.IsDelegated() && entry.Paths != nil:
			entry.Handling = s.Handling
			a.setEntry(entry)
		case entry.Paths == nil && (s.Role == record.Rendered || a.fresh[s.ID]):
			a.setEntry(record.Entry{Item: s.Item, Forms: s.Forms})
		case a.fresh[s.ID] && (!hasRunAndGone(&entry) || object.Canonical(entry.Manifest) != object.Canonical(s.Manifest)):
			entry.UID = ""
			a.setEntry(entry)
		}
	}
	for _, hook := range a.target.Hooks {
		if item := hook.RealItem(hook.Object().GetName()); item.Name != "" && !item.IsDelegated() && a.entry(item.ID).Paths == nil {
			a.setEntry(record.Entry{Item: item, Forms: hook.Forms})
		}
	}
}

func (a *applier) prune(ctx context.Context) error {
	a.collect()
	// A CRD of this apply may have retired the version in which an object was recorded.
	for name := range a.record.Clusters {
		if client, err := a.clusters.Client(ctx, name); err == nil {
			if err := client.Rediscover(ctx, a.crdsWritten); err != nil {
				return err
			}
		}
	}
	r := remover{operation: a.operation, wanted: map[types.UID]bool{}, continued: a.continued}
	r.situation.Applications = a.record.Applications
	for _, s := range a.steps {
		r.wanted[a.entry(s.ID).UID] = true
	}
	return r.remove(ctx, a.target.Removals(a.record.Items()))
}

// promote makes the applications at and below paths part of the last good render.
func (a *applier) promote(paths ...string) {
	if a.collect(); a.record.Good != nil {
		a.record.Promote(paths, a.target.Hooks, a.real.Tree.Declarations)
	}
}

// finish stores what was applied. If that fails, the record stays unfinished.
func (a *applier) finish(ctx context.Context) error {
	closing, cancel := afterwards(ctx, closingTime)
	defer cancel()
	a.collect()
	finished := *a.record
	finished.Settle()
	target := plan.TargetOf(a.real.Tree, finished.Items(), finished.Applications)
	finished.Applications, finished.Hooks = target.Applications, target.AllHooks(finished.Hooks)
	finished.Declarations = a.target.Declarations(finished.Declarations)
	finished.Finish(a.real.Ledger)
	finished.Revisions, finished.FormerIDs = a.request.Revisions, nil
	finished.Applies++
	if err := a.store.Save(closing, &finished); err != nil {
		return err
	}
	a.record = &finished
	return nil
}
