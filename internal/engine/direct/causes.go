package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/diagnose"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	// What is ready within the first pause costs no look at its pods.
	firstGlance, rarestGlance = 2 * time.Second, 10 * time.Second
	objectsPerGlance          = 5
	// Hundreds of waits must not add to the load of a cluster that is busy with their objects.
	betweenGlances = 100 * time.Millisecond
	// An error explains this many objects, and lists the others.
	objectsExplained = 10
	explainingTime   = 15 * time.Second
)

// sortedPending needs the mutex, or the wait to be over.
func (w *wait) sortedPending() []*awaited {
	return slices.SortedFunc(maps.Keys(w.pending), func(a, b *awaited) int { return cmp.Compare(a.name, b.name) })
}

// glanceAround looks at the pods of what is not ready, for the progress and for what cannot recover.
func (w *wait) glanceAround(ctx context.Context) {
	next := 0
	for pause := firstGlance; cluster.Pause(ctx, pause) == nil; pause = min(pause+time.Second, rarestGlance) {
		w.mutex.Lock()
		pending := w.sortedPending()
		w.mutex.Unlock()
		for range min(len(pending), objectsPerGlance) {
			obj := pending[next%len(pending)]
			next++
			select {
			case w.glancing <- struct{}{}:
			case <-ctx.Done():
				return
			}
			w.mutex.Lock()
			live := obj.live
			w.mutex.Unlock()
			cause := diagnose.Glance(ctx, obj.where.client, live, w.redact)
			time.AfterFunc(betweenGlances, func() { <-w.glancing })
			w.mutex.Lock()
			if w.pending[obj] && ctx.Err() == nil {
				obj.cause = cause.Summary
				w.report(obj, cause.Fatal)
			}
			w.mutex.Unlock()
		}
	}
}

// verdict returns the error of a wait that is over, given that of its watches.
func (w *wait) verdict(ctx context.Context, watchErr error) error {
	switch {
	case w.failure != nil:
		return hint.With(fmt.Errorf("%s: %s", w.failure.failed, w.explain(ctx, w.failure)), "Correct it, and apply again.")
	case len(w.pending) == 0:
		return nil
	case ctx.Err() == nil:
		return watchErr
	}
	ended := whyEnded(ctx)
	if errors.Is(ended, errStopped) || errors.Is(ended, lease.ErrLost) {
		return ended
	}
	pending := w.sortedPending()
	lines := make([]string, len(pending))
	var group sync.WaitGroup
	for i, obj := range pending {
		group.Go(func() { lines[i] = obj.name + ": " + w.explain(ctx, obj) })
	}
	group.Wait()
	if hint.Of(watchErr) != "" {
		lines = append(lines, watchErr.Error())
	}
	return hint.With(fmt.Errorf("%w while waiting for:\n%s", ended, strings.Join(lines, "\n")), "Correct it, and apply again. Raise timeouts if it only needs longer.")
}

// explain gives an object's status, and below that its root cause.
func (w *wait) explain(ctx context.Context, obj *awaited) string {
	var cause diagnose.Cause
	if w.explained.Add(1) <= objectsExplained {
		looking, cancel := afterwards(ctx, explainingTime)
		defer cancel()
		cause = diagnose.Explain(looking, obj.where.client, obj.live, w.redact)
	}
	text := obj.reason
	for _, detail := range append([]string{cmp.Or(cause.Summary, obj.cause)}, cause.Details...) {
		if detail != "" {
			text += "\n  " + strings.ReplaceAll(detail, "\n", "\n  ")
		}
	}
	return text
}

// whyEnded says why a context has ended.
func whyEnded(ctx context.Context) error {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		return errors.New("timed out")
	case cause == nil, errors.Is(cause, context.Canceled):
		return errors.New("interrupted")
	default:
		return cause
	}
}
