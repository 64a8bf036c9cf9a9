package wait

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/diagnose"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A glance is a look at the pods of an object that is not ready, for the progress and for what cannot recover.
const (
	// What is ready within the first pause costs no glance.
	firstGlance, rarestGlance = 2 * time.Second, 10 * time.Second
	objectsPerGlance          = 5
	// Hundreds of waits must not add to the load of a cluster that is busy with their objects.
	betweenGlances = 100 * time.Millisecond
)

const (
	// The errors of a session give the root causes of this many objects, and only list the others.
	objectsExplained = 10
	// ExplainingTime limits the search for a root cause, which goes on after a timeout.
	ExplainingTime = 15 * time.Second
)

// Unready is an object that is not ready.
type Unready struct {
	Name   string
	Client *cluster.Client
	Object *unstructured.Unstructured
	// Reason is the object's own status, without hidden values.
	Reason string

	// cause is what the last glance has found.
	cause string
}

// diagnoser rations the requests that look for causes.
type diagnoser struct {
	redact    func(string) string
	explained atomic.Int32
	// turn lets one wait at a time take a glance.
	turn chan struct{}
}

func newDiagnoser(redact func(string) string) *diagnoser {
	return &diagnoser{redact: redact, turn: make(chan struct{}, 1)}
}

// glanceInTurn finds nothing if ctx ends first.
func (d *diagnoser) glanceInTurn(ctx context.Context, unready func() Unready) diagnose.Cause {
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return diagnose.Cause{}
	}
	now := unready()
	cause := diagnose.Glance(ctx, now.Client, now.Object, d.redact)
	time.AfterFunc(betweenGlances, func() { <-d.turn })
	return cause
}

// explain gives an object's status, and below that its root cause.
func (d *diagnoser) explain(ctx context.Context, unready Unready) string {
	var cause diagnose.Cause
	if d.explained.Add(1) <= objectsExplained {
		looking, cancel := session.Afterwards(ctx, ExplainingTime)
		defer cancel()
		cause = diagnose.Explain(looking, unready.Client, unready.Object, d.redact)
	}
	text := unready.Reason
	for _, detail := range append([]string{cmp.Or(cause.Summary, unready.cause)}, cause.Details...) {
		if detail != "" {
			text += "\n  " + strings.ReplaceAll(detail, "\n", "\n  ")
		}
	}
	return text
}

// failure returns the error about an object that cannot become ready. opening starts its sentence.
func (d *diagnoser) failure(ctx context.Context, opening string, unready Unready) error {
	return hint.With(fmt.Errorf("%s: %s", opening, d.explain(ctx, unready)), "Correct it, and apply again.")
}

// Explain names an object, and gives its status and its root cause.
func (w *Waiter) Explain(ctx context.Context, unready Unready) string {
	return unready.Name + ": " + w.diagnoser.explain(ctx, unready)
}

// glanceAround glances at the pending targets, a few at a time, until ctx ends.
func (g *group) glanceAround(ctx context.Context, d *diagnoser) {
	next := 0
	for pause := firstGlance; cluster.Pause(ctx, pause) == nil; pause = min(pause+time.Second, rarestGlance) {
		pending := g.sortedPending()
		for range min(len(pending), objectsPerGlance) {
			target := pending[next%len(pending)]
			next++
			cause := d.glanceInTurn(ctx, func() Unready {
				g.lock.Lock()
				defer g.lock.Unlock()
				return target.unready()
			})
			if ctx.Err() != nil {
				return
			}
			g.noteCause(target, cause)
		}
	}
}

func (g *group) noteCause(target *Target, cause diagnose.Cause) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.pending[target] {
		target.cause = cause.Summary
		g.report(target, cause.Fatal)
	}
}

// Monitor shows the progress of objects that something else waits for, and calls fail for one that cannot
// recover. list returns those that are not ready. It goes on until stop is called, which may be done twice.
func (w *Waiter) Monitor(ctx context.Context, list func(context.Context) []Unready, fail func(error)) (stop func()) {
	monitoring, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		if err := w.monitor(monitoring, list); err != nil {
			fail(err)
		}
	})
	return func() {
		cancel()
		done.Wait()
	}
}

func (w *Waiter) monitor(ctx context.Context, list func(context.Context) []Unready) error {
	var shown []Unready
	hide := func() {
		for _, unready := range shown {
			w.session.Progress.Await(unready.Name, "")
		}
	}
	defer hide()
	for pause := firstGlance; cluster.Pause(ctx, pause) == nil; pause = min(2*pause, rarestGlance) {
		all := list(ctx)
		hide()
		shown = all[:min(len(all), objectsPerGlance)]
		for _, unready := range shown {
			cause := diagnose.Glance(ctx, unready.Client, unready.Object, w.session.Redact)
			w.session.Progress.Await(unready.Name, cmp.Or(cause.Summary, unready.Reason))
			if cause.Fatal && ctx.Err() == nil {
				return w.diagnoser.failure(ctx, unready.Name+" has failed", unready)
			}
		}
	}
	return nil
}
