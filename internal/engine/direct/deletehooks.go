package direct

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// leavingApplication is one with hooks that is being deleted as a whole.
type leavingApplication struct {
	path  string
	hooks []record.Hook
	// first and last are the tiers in which its objects, and its children's, go.
	first, last int
}

// leavingApplications returns them, parents first. One whose objects are preserved is not
// deleted, and one that was never installed has no need of its hooks.
func (r *remover) leavingApplications(decisions []prune.Decision, tiers [][]prune.Decision) []*leavingApplication {
	deleted := map[string]bool{}
	for _, decision := range decisions {
		for _, path := range decision.Paths {
			application := r.record.Applications[path]
			if decision.Action != prune.Delete || decision.Role == record.Implicit || r.situation.Undo != nil {
				continue
			}
			// An application that has only children goes with them.
			for ; path != "" && (r.situation.Destroy || application.Gone); application = r.record.Applications[path] {
				deleted[path], path = application.Synced != "", record.Parent(path)
			}
		}
	}
	byPath := map[string]*leavingApplication{}
	for _, hook := range r.record.Hooks {
		// An application that lives on under another path is not deleted either.
		if path := hook.Paths[0]; deleted[path] && !hook.IsDelegated() && !r.survey.unknown[hook.Cluster] && !r.continued[path] {
			byPath[path] = cmp.Or(byPath[path], &leavingApplication{path: path, first: len(tiers) - 1})
			byPath[path].hooks = append(byPath[path].hooks, hook)
		}
	}
	for i, tier := range tiers {
		for _, decision := range tier {
			for _, path := range decision.Paths {
				for ; path != ""; path = record.Parent(path) {
					if leaving := byPath[path]; leaving != nil {
						leaving.first, leaving.last = min(leaving.first, i), i
					}
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *leavingApplication) int { return cmp.Compare(a.path, b.path) })
}

// runDeleteHooks runs the hooks that are due before or after a tier: those of parents first before it, and last after it.
func (r *remover) runDeleteHooks(ctx context.Context, applications []*leavingApplication, event object.Event, tier int) error {
	due := slices.DeleteFunc(slices.Clone(applications), func(leaving *leavingApplication) bool {
		return event == object.PreDelete && leaving.first != tier || event == object.PostDelete && max(leaving.first, leaving.last) != tier
	})
	if event == object.PostDelete {
		slices.Reverse(due)
	}
	for _, leaving := range due {
		if err := r.runOnce(ctx, leaving, event); err != nil {
			return err
		}
	}
	return nil
}

// runOnce runs an application's hooks for an event, unless they have run: a second attempt
// may find gone what they need. It then deletes the objects that they have left.
func (r *remover) runOnce(ctx context.Context, leaving *leavingApplication, event object.Event) error {
	application := r.record.Applications[leaving.path]
	var runnable []record.Hook
	for _, hook := range hooksOf(leaving.hooks, event) {
		if gone, err := r.namespaceIsGone(ctx, hook.ID); err != nil {
			return err
		} else if !gone {
			runnable = append(runnable, hook)
		}
	}
	if len(runnable) == 0 || slices.Contains(application.Ran, event) {
		return nil
	}
	r.progress.Stage(leaving.path, string(event)+" hooks")
	defer r.progress.Stage(leaving.path, "")
	var leftovers []prune.Decision
	runner := &hookRunner{
		operation: r.operation,
		prepare:   func(context.Context, record.Item) error { return nil },
		made: func(item record.Item) {
			r.lock.Lock()
			defer r.lock.Unlock()
			leftovers = append(leftovers, prune.Situation{Destroy: true, Applications: r.record.Applications}.DecideOne(item))
		},
	}
	err := runner.run(ctx, ctx, runnable, event)
	if ctx.Err() == nil {
		err = errors.Join(err, runner.tidy(ctx, err == nil))
	}
	if err != nil {
		return err
	}
	application.Ran, application.Synced = append(slices.Clone(application.Ran), event), record.Uninstalled
	r.record.Applications[leaving.path] = application
	if err := r.save(ctx); err != nil {
		return err
	}
	return r.actOn(ctx, leftovers)
}

func (r *remover) namespaceIsGone(ctx context.Context, id object.ID) (bool, error) {
	client, err := r.clusters.Client(ctx, id.Cluster)
	if err != nil || id.Namespace == "" {
		return false, err
	}
	live, err := client.Get(ctx, cluster.Namespaces, "", id.Namespace)
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	return live == nil || live.GetDeletionTimestamp() != nil, err
}
