package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// application is one Application that is being worked on.
type application struct {
	*control.Object
	report  engine.Reporter
	program *control.Program
}

func (a application) state() state { return control.Decode[state](a.Unstructured) }

func (a application) tell(reason string) { a.report.Await(a.String(), reason) }

// refresh has Argo CD look at the Application anew, so that no status from before counts.
func (a application) refresh(ctx context.Context) error {
	a.tell("Argo CD has yet to refresh it")
	return request(ctx, a.program, a.Object, "argocd.argoproj.io/refresh", "normal", nil)
}

// request sets an annotation, and waits until the program has removed it or hasFailed, which may be nil. Work that
// is under way for an earlier request would remove ours too, so that is awaited first.
func request(ctx context.Context, program *control.Program, live *control.Object, annotation, value string, hasFailed func() bool) error {
	answered := func() bool { return live.GetAnnotations()[annotation] == "" || hasFailed != nil && hasFailed() }
	if err := program.Await(ctx, live, answered, nil); err != nil {
		return err
	}
	if err := live.Annotate(ctx, map[string]string{annotation: value}); err != nil {
		return err
	}
	return program.Await(ctx, live, answered, nil)
}

func refusal(live *control.Object, message string) error {
	return hint.With(fmt.Errorf("Argo CD refuses %s: %s", live, message), "Correct it, and apply again.")
}

// deliver returns on proof that the reviewed revision is synced and healthy.
func (a application) deliver(ctx context.Context, d engine.Delivery) error {
	if a.state().isAutomated() {
		d.Starting()
	}
	var s state
	var wanted []string
	for waited := true; waited; {
		if err := a.refresh(ctx); err != nil {
			return err
		}
		s = a.state()
		if message := s.fault(invalidSpec); message != "" {
			return refusal(a.Object, message)
		}
		var err error
		if wanted, err = a.choose(s, d); err != nil {
			return err
		}
		if waited, err = a.awaitIdle(ctx, d, wanted); err != nil {
			return err
		}
	}
	if !slices.Equal(wanted, d.Revisions) {
		a.report.Note(fmt.Sprintf("%s follows its source by itself, and is at %s. The plan showed %s.", a, strings.Join(wanted, ", "), strings.Join(d.Revisions, ", ")))
	}
	sync := syncFor(s, d, wanted)
	if sync != nil {
		syncs, spared := sparing(s, d, *sync)
		for _, name := range spared {
			a.report.Note(fmt.Sprintf("%s has %s, which is not in its source. The plan has not removed it, so it was not pruned.", a, name.id()))
		}
		for _, one := range syncs {
			if err := a.operate(ctx, d, one); err != nil {
				return err
			}
		}
	}
	a.tell("")
	if err := d.Applied(sync != nil); err != nil {
		return err
	}
	return a.prove(ctx, d, wanted, sync != nil)
}

// choose returns the revisions to sync: the reviewed ones, unless Argo CD would at once move on from them.
func (a application) choose(s state, d engine.Delivery) ([]string, error) {
	switch message := s.fault(comparisonError); {
	case !s.isAutomated() || s.Status.Sync.are(d.Revisions):
		return d.Revisions, nil
	case message != "":
		return nil, refusal(a.Object, message)
	case d.Work == engine.Restore:
		return nil, hint.With(fmt.Errorf("%s follows its source by itself, and so stays at %s", a, strings.Join(s.Status.Sync.list(), ", ")), "Revert the commit.")
	}
	return s.Status.Sync.list(), nil
}

// syncFor returns the sync that an idle, refreshed Application needs, or nil.
func syncFor(s state, d engine.Delivery, wanted []string) *syncRequest {
	sync := &syncRequest{Prune: d.Policy.Prune, SyncOptions: d.Policy.EffectiveSyncOptions(len(s.Spec.IgnoreDifferences) > 0)}
	if len(s.Spec.Sources) > 0 {
		sync.Revisions = wanted
	} else if len(wanted) > 0 {
		sync.Revision = wanted[0]
	}
	last := s.Status.OperationState
	hasFailed := s.isOperationAt(wanted) && last.Phase != succeeded
	isDone := s.isAutomated() && s.isAt(wanted) && s.hasSynced(wanted)
	switch {
	case d.Work == engine.Restore:
		sync.SyncStrategy = map[string]struct{}{"apply": {}}
		return sync
	case d.Work == engine.Repeat, d.Work == engine.Change && !isDone, hasFailed:
		return sync
	}
	// A sync of some resources runs no hook.
	for _, id := range d.Drifted {
		sync.Resources = append(sync.Resources, resourceName{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name})
	}
	for _, name := range s.unsynced() {
		if s.isAt(wanted) && !slices.Contains(sync.Resources, name) {
			sync.Resources = append(sync.Resources, name)
		}
	}
	// Its own sync may not have pruned what the plan showed to go, or pruning has been off until now.
	if sync.Resources = append(sync.Resources, leaving(s, d)...); sync.Resources == nil {
		return nil
	}
	return sync
}

// leaving returns the resources that the plan removes and the Application still has.
func leaving(s state, d engine.Delivery) (names []resourceName) {
	for _, r := range s.Status.Resources {
		if d.Policy.Prune && slices.Contains(d.Leaving, r.id()) && (r.RequiresPruning || !s.isAt(d.Revisions) && !s.isAutomated()) {
			names = append(names, r.resourceName)
		}
	}
	return names
}

// sparing splits a sync that would prune more than the plan has shown into one that prunes nothing, and one of only what is leaving.
func sparing(s state, d engine.Delivery, sync syncRequest) (syncs []syncRequest, spared []resourceName) {
	for _, r := range s.Status.Resources {
		if sync.Prune && sync.Resources == nil && r.RequiresPruning && r.Status == outOfSync && !d.Has(r.id()) {
			spared = append(spared, r.resourceName)
		}
	}
	if spared == nil {
		return []syncRequest{sync}, nil
	}
	pruning := sync
	sync.Prune = false
	if pruning.Resources = leaving(s, d); pruning.Resources == nil {
		return []syncRequest{sync}, spared
	}
	return []syncRequest{sync, pruning}, spared
}

const (
	// Argo CD's cache of the cluster lags, so a bad verdict counts once it has stood this long.
	settlingTime = 10 * time.Second
	recheckTime  = 2 * time.Second
)

// prove waits for a status, made after the sync, that is synced and healthy.
func (a application) prove(ctx context.Context, d engine.Delivery, wanted []string, hasSynced bool) error {
	var badSince time.Time
	for {
		if err := a.Reload(ctx); err != nil {
			return err
		}
		if err := a.refresh(ctx); err != nil {
			return err
		}
		verdict := judge(a.state(), d, wanted, hasSynced)
		switch {
		case verdict.Status.IsSettled():
			if verdict.Reason != "" {
				a.report.Note(a.String() + ": " + verdict.Reason)
			}
			return nil
		case verdict.Status != health.Degraded:
			badSince = time.Time{}
		case badSince.IsZero():
			badSince = time.Now()
		case time.Since(badSince) > settlingTime:
			return hint.With(fmt.Errorf("%s has failed: %s", a, verdict.Reason), "Correct it, and apply again. A field that something else keeps changing needs ignore_differences.")
		}
		a.tell(verdict.Reason)
		pause := recheckTime
		if verdict.Status != health.Degraded {
			// A refresh costs Argo CD a comparison, and it reports a change of health by itself.
			pause = settlingTime * 3
		}
		if _, err := a.AwaitFor(ctx, pause, func() bool { return judge(a.state(), d, wanted, hasSynced).Status != verdict.Status }); err != nil {
			return err
		}
	}
}

// judge reads a refreshed status. A settled result may have a warning for its reason.
func judge(s state, d engine.Delivery, wanted []string, hasSynced bool) health.Result {
	if message := s.fault(invalidSpec, comparisonError); message != "" {
		// The status is about the head of the branch, and that may have broken since the plan.
		if hasSynced && !s.Status.Sync.are(wanted) && s.fault(invalidSpec) == "" && (d.Watched || !d.Wait) {
			return health.Result{Status: health.Healthy, Reason: "the reviewed revision is synced, and Argo CD cannot compare it with the source as that is now: " + message}
		}
		return health.Result{Status: health.Degraded, Reason: message}
	}
	if !s.isCompared() {
		return health.Result{Status: health.Degraded, Reason: "Argo CD's status is about another spec"}
	}
	if unsynced := s.unsynced(); s.isAt(wanted) && len(unsynced) > 0 {
		var names []string
		for _, name := range unsynced {
			names = append(names, name.id().String())
		}
		return health.Result{Status: health.Degraded, Reason: "Argo CD still finds out of sync: " + strings.Join(names, ", ")}
	}
	switch status := health.Status(s.Status.Health.Status); {
	case !d.Wait || status.IsSettled():
		return health.Result{Status: health.Healthy}
	case status == health.Degraded:
		return health.Result{Status: status, Reason: "Argo CD finds it Degraded"}
	default:
		return health.Result{Status: health.Progressing, Reason: "Argo CD finds it " + cmp.Or(string(status), "Unknown")}
	}
}
