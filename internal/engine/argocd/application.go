package argocd

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// application is one Application that is being worked on.
type application struct {
	*control.Object
	report  delegate.Reporter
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
func request(
	ctx context.Context, program *control.Program, live *control.Object, annotation, value string, hasFailed func() bool,
) error {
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
func (a application) deliver(ctx context.Context, d delegate.Delivery) error {
	if a.state().isAutomated() {
		d.Starting()
	}
	s, wanted, err := a.refreshWhenIdle(ctx, d)
	if err != nil {
		return err
	}
	if !slices.Equal(wanted, d.Revisions) {
		a.report.Warn(fmt.Sprintf("%s follows its source by itself, and is at %s. The plan showed %s.",
			a, strings.Join(wanted, ", "), strings.Join(d.Revisions, ", ")))
	}
	sync := syncFor(s, d, wanted)
	if sync != nil {
		syncs, spared := sparing(s, d, *sync)
		for _, name := range spared {
			a.report.Warn(fmt.Sprintf("%s has %s, which is not in its source. "+
				"The plan has not removed it, so it was not pruned.", a, name.id()))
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

// refreshWhenIdle returns a fresh status after which no operation was under way, and the revisions to sync.
func (a application) refreshWhenIdle(ctx context.Context, d delegate.Delivery) (s state, wanted []string, err error) {
	for waited := true; waited; {
		if err := a.refresh(ctx); err != nil {
			return s, nil, err
		}
		s = a.state()
		if message := s.fault(invalidSpec); message != "" {
			return s, nil, refusal(a.Object, message)
		}
		if wanted, err = a.choose(s, d); err != nil {
			return s, nil, err
		}
		if waited, err = a.awaitIdle(ctx, d, wanted); err != nil {
			return s, nil, err
		}
	}
	return s, wanted, nil
}

// choose returns the revisions to sync: the reviewed ones, unless Argo CD would at once move on from them.
func (a application) choose(s state, d delegate.Delivery) ([]string, error) {
	switch message := s.fault(comparisonError); {
	case !s.isAutomated() || s.Status.Sync.are(d.Revisions):
		return d.Revisions, nil
	case message != "":
		return nil, refusal(a.Object, message)
	case d.Work == delegate.Restore:
		at := strings.Join(s.Status.Sync.list(), ", ")
		return nil, hint.With(fmt.Errorf("%s follows its source by itself, and so stays at %s", a, at), "Revert the commit.")
	}
	return s.Status.Sync.list(), nil
}

const (
	// Argo CD's cache of the cluster lags, so a bad verdict counts once it has stood this long.
	settlingTime = 10 * time.Second
	recheckTime  = 2 * time.Second
)

// prove waits for a status, made after the sync, that is synced and healthy.
func (a application) prove(ctx context.Context, d delegate.Delivery, wanted []string, hasSynced bool) error {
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
				a.report.Warn(a.String() + ": " + verdict.Reason)
			}
			return nil
		case verdict.Status != health.Degraded:
			badSince = time.Time{}
		case badSince.IsZero():
			badSince = time.Now()
		case time.Since(badSince) > settlingTime:
			return hint.With(fmt.Errorf("%s has failed: %s", a, verdict.Reason),
				"Correct it, and apply again. A field that something else keeps changing needs ignore_differences.")
		}
		a.tell(verdict.Reason)
		pause := recheckTime
		if verdict.Status != health.Degraded {
			// A refresh costs Argo CD a comparison, and it reports a change of health by itself.
			pause = settlingTime * 3
		}
		hasChanged := func() bool { return judge(a.state(), d, wanted, hasSynced).Status != verdict.Status }
		if _, err := a.AwaitFor(ctx, pause, hasChanged); err != nil {
			return err
		}
	}
}
