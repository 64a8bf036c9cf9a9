package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// handing is one application or set of a tree that a controller applies.
type handing struct {
	*walk
	unit
	path string
	// handed are the objects that are written for it, and delegated those that the controller applies.
	handed, delegated []*step
	// waits holds what the controller waits for, or did when the time was up.
	waits sync.Map
}

func (w *walk) handingOf(u unit, path string) *handing {
	h := &handing{walk: w, unit: u, path: path}
	for _, s := range w.byPath[path] {
		if s.IsDelegated() {
			h.delegated = append(h.delegated, s)
		} else {
			h.handed = append(h.handed, s)
		}
	}
	return h
}

// Await and Note make it an engine.Reporter.
func (h *handing) Await(thing, reason string) {
	if reason != "" {
		h.waits.Store(thing, reason)
	} else if h.running.Err() == nil {
		h.waits.Delete(thing)
	}
	reporter{h.operation}.Await(thing, reason)
}

func (h *handing) Note(warning string) { reporter{h.operation}.Note(warning) }

// reporter passes on what a controller says, without hidden values.
type reporter struct{ *operation }

func (r reporter) Await(thing, reason string) { r.progress.Await(thing, r.redact(reason)) }

func (r reporter) Note(warning string) { r.notes.add(r.redact(warning)) }

// deliverApplication is an attempt at an application under a controller.
func (w *walk) deliverApplication(ctx context.Context, u unit, path string, awaited bool) error {
	children := map[string]func() bool{}
	for _, child := range w.children[path] {
		children[child] = sync.OnceValue(func() bool { return w.node(ctx, u, child, awaited) })
	}
	var early sync.WaitGroup
	defer early.Wait()
	needs := func(name string) {
		if start := children[path+"/"+name]; start != nil {
			early.Go(func() { start() })
		}
	}
	return w.handingOf(u, path).run(ctx, awaited, needs, func() error {
		for _, wave := range order.Group(w.children[path], func(child string) int { return w.record.Applications[child].Wave }) {
			if forAll(wave, func(child string) error { return stoppedUnless(children[child]()) }) != nil {
				return errStopped
			}
		}
		return nil
	})
}

// deliverSet has the controller generate a set's applications, unless that is left to the provider.
func (w *walk) deliverSet(ctx context.Context, u unit, path string) (succeeded bool) {
	if !w.record.Engine.Nests() {
		return true
	}
	err := w.handingOf(u, path).run(ctx, false, func(string) {}, func() error { return nil })
	if err != nil && !errors.Is(err, errStopped) {
		w.fail(u, path, err)
	}
	return err == nil
}

// run writes what the controller is handed, and has it deliver. below delivers the children.
func (h *handing) run(ctx context.Context, awaited bool, needs func(child string), below func() error) error {
	controller := h.controllers[h.record.Engine]
	held, err := h.hand(ctx, controller)
	if err != nil {
		return err
	}
	work, isWanted := h.work(h.path)
	if !isWanted && !held {
		return below()
	}
	d, err := h.delivery(ctx, work, awaited)
	if errors.Is(err, cluster.ErrUnknownCluster) {
		h.Note(h.path + " is an application of an Argo CD that the provider cannot reach. It follows its own sync policy, and was not awaited.")
		return nil
	} else if err != nil {
		return err
	}
	syncing, fail := context.WithCancelCause(h.running)
	defer fail(nil)
	stopWatching := h.watchOver(syncing, fail)
	defer stopWatching()
	// The engine's own errors need no explaining.
	var ownErr error
	d.Needs, d.Applied = needs, func(synced bool) error {
		stopWatching()
		if ownErr = h.witness(ctx, synced || work != engine.Verify); ownErr == nil && awaited {
			ownErr = h.awaitSteps(h.running, h.delegated)
		}
		if ownErr == nil {
			ownErr = below()
		}
		return ownErr
	}
	if err = controller.Deliver(syncing, d); err != nil && ownErr == nil {
		return h.explain(syncing, err)
	}
	for _, s := range h.handed {
		if err == nil && s.Role == record.Rendered {
			h.progress.Done(s.ID.String())
		}
	}
	return err
}

// work says why an application is delivered, and false if it is not.
func (w *walk) work(path string) (engine.Work, bool) {
	if w.workFor != nil {
		return w.workFor(path)
	} else if w.releases[path].content != w.record.Applications[path].Synced {
		return engine.Change, true
	}
	return engine.Verify, true
}

func (h *handing) delivery(ctx context.Context, work engine.Work, awaited bool) (engine.Delivery, error) {
	application := h.record.Applications[h.path]
	subject, err := h.subject(ctx)
	d := engine.Delivery{
		Subject: subject, Reporter: h, Work: work, Policy: application.Policy, Wait: awaited, Watched: !h.survey.unknown[application.Cluster],
		Starting: func() { h.started.Store(h.path, true) }, IsAtWork: h.isAtWork,
	}
	d.Policy.Prune = d.Policy.Prune && !h.prunesNothing
	d.Leaving, d.Has = h.inventory()
	for _, s := range h.handed {
		if s.before != nil {
			d.Before = append(d.Before, s.before)
		}
	}
	for _, s := range h.delegated {
		entry := h.entry(s.ID)
		if observed, _ := inspect(h.record, entry, h.survey.get(s.ID)); d.Watched && (entry.UID != "" || work == engine.Verify) && !observed.IsClean() {
			d.Drifted = append(d.Drifted, s.ID)
		}
	}
	return d, err
}

// inventory returns the application's workloads that are to go, and a test for all that the plan knows it to have.
func (h *handing) inventory() (leaving []object.ID, has func(object.ID) bool) {
	known := map[object.ID]bool{}
	for _, item := range h.recorded()[h.path] {
		id, wanted := item.ID, h.byID[item.ID]
		id.Cluster = ""
		if known[id] || item.Cluster != h.record.Applications[h.path].Cluster || wanted != nil && wanted.IsDelegated() && !slices.Contains(wanted.Paths, h.path) {
			continue
		}
		known[id] = true
		if wanted == nil && item.Role != record.Hooked && (prune.Situation{Applications: h.record.Applications}).DecideOne(item).Action == prune.Delete {
			leaving = append(leaving, id)
		}
	}
	return leaving, func(id object.ID) bool { return known[id] }
}

// delegatedByPath returns the workloads of the record, and those that the plan has found a controller to have added since.
func (a *applier) delegatedByPath() map[string][]record.Item {
	a.lock.Lock()
	defer a.lock.Unlock()
	byPath := map[string][]record.Item{}
	for _, entry := range slices.Concat(record.Sorted(a.entries), record.Sorted(a.request.Outline.EntriesByID())) {
		for _, path := range entry.Paths {
			if entry.IsDelegated() {
				byPath[path] = append(byPath[path], entry.Item)
			}
		}
	}
	return byPath
}

// witness records the workloads as the controller has left them. Unless it has applied them anew, their baselines stay.
func (h *handing) witness(ctx context.Context, anew bool) error {
	for _, s := range h.delegated {
		s.before = h.survey.get(s.ID)
	}
	if err := h.reread(ctx, h.delegated); err != nil {
		return err
	}
	for _, s := range h.delegated {
		before, live := h.entry(s.ID), h.survey.get(s.ID)
		entry := record.Entry{Item: s.Item, Forms: s.Forms}
		switch {
		case h.survey.unknown[s.Cluster]:
		case live == nil:
			if entry.Absent = true; !health.RemovesItself(s.Object()) && !before.Absent {
				h.Note(fmt.Sprintf("%s is in the plan, and %s has not applied it.", s.ID, s.AppliedBy.Title()))
			}
		case !anew && before.Baseline != nil && before.IsDelegated():
			entry.UID, entry.Baseline = before.UID, before.Baseline
		default:
			entry.UID, entry.Baseline = live.GetUID(), drift.Witness(s.Manifest, s.AsShown(), live)
		}
		h.setEntry(entry)
	}
	return nil
}
