package wait

import (
	"cmp"
	"context"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/diagnose"
)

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
