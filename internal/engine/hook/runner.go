// Package hook runs the hooks of Helm and of Argo CD, each by its own tool's rules.
package hook

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// At returns the hooks that run at any of the events.
func At(hooks []record.Hook, events ...object.Event) []record.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook record.Hook) bool {
		return !object.RunsAt(hook.Object(), events...)
	})
}

// Runner runs the hooks of one sync or deletion of an application, one phase at a time.
type Runner struct {
	Session *session.Session
	Waiter  *wait.Waiter
	// Prepare, unless it is nil, makes what a hook needs.
	Prepare func(context.Context, record.Item) error
	// Made is told of each object that a hook makes. It is called concurrently.
	Made func(record.Item)

	// ofArgoCD are the runs whose delete policies wait for the outcome of the whole sync.
	ofArgoCD []*run
}

// Run runs the hooks of one phase, wave by wave. Each hook must run at one of the events. No hook starts once
// starting has ended, and one that has started goes on until ctx ends.
//
// In a wave Argo CD's hooks go side by side, and Helm's one at a time. Helm's delete policies apply only after
// all hooks of the phase, since a later Job may use an earlier role.
func (r *Runner) Run(ctx, starting context.Context, hooks []record.Hook, events ...object.Event) (err error) {
	var ofHelm []*run
	for _, wave := range order.Hooks(hooks, record.Hook.Object) {
		var helmQueue []*run
		var argoQueues [][]*run
		for _, hook := range wave {
			one := newRun(r, hook, events)
			if object.HasArgoHook(hook.Object()) {
				argoQueues = append(argoQueues, []*run{one})
				r.ofArgoCD = append(r.ofArgoCD, one)
			} else {
				helmQueue = append(helmQueue, one)
			}
		}
		ofHelm = append(ofHelm, helmQueue...)
		if err = runQueues(ctx, starting, append([][]*run{helmQueue}, argoQueues...)); err != nil {
			break
		}
	}
	for _, one := range slices.Backward(ofHelm) {
		if ctx.Err() == nil {
			err = errors.Join(err, one.cleanUp(ctx, one.succeeded))
		}
	}
	return err
}

// runQueues runs the queues side by side, and each up to its first failure.
func runQueues(ctx, starting context.Context, queues [][]*run) error {
	var isStopped atomic.Bool
	err := parallel.All(queues, func(queue []*run) error {
		for _, one := range queue {
			err := session.ErrStopped
			if starting.Err() == nil {
				err = one.execute(ctx)
			}
			if errors.Is(err, session.ErrStopped) {
				isStopped.Store(true)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && isStopped.Load() {
		return session.WhyEnded(starting)
	}
	return err
}

// CleanUp applies the delete policies of Argo CD's hooks, given the outcome of the whole sync.
func (r *Runner) CleanUp(ctx context.Context, succeeded bool) error {
	return parallel.Each(r.ofArgoCD, func(one *run) error { return one.cleanUp(ctx, succeeded) })
}
