package direct

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// deleteHooks returns the hooks of the applications that are being deleted as a whole.
// One whose objects are preserved is not, and one that was never installed has no need.
func (r *remover) deleteHooks(decisions []prune.Decision) []record.Hook {
	deleted := map[string]bool{}
	for _, decision := range decisions {
		for _, path := range decision.Paths {
			application := r.record.Applications[path]
			if decision.Action == prune.Delete && decision.Role != record.Implicit && application.Synced != "" && (r.destroy || application.Gone) {
				deleted[path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.record.Hooks), func(hook record.Hook) bool {
		// An application that lives on under another path is not deleted either.
		return !deleted[hook.Paths[0]] || r.survey.unknown[hook.Cluster] || r.continued[hook.Paths[0]]
	})
}

// runDeleteHooks runs the hooks for an event, once: a second attempt may find gone
// what they need. It then deletes the objects that they have left.
func (r *remover) runDeleteHooks(ctx context.Context, hooks []record.Hook, event object.Event) error {
	var runnable []record.Hook
	for _, hook := range hooks {
		if !object.RunsAt(hook.Object(), event) || slices.Contains(r.record.Applications[hook.Paths[0]].Ran, event) {
			continue
		}
		if gone, err := r.namespaceIsGone(ctx, hook.ID); err != nil {
			return err
		} else if !gone {
			runnable = append(runnable, hook)
		}
	}
	made := map[object.ID]*record.Entry{}
	runner := hookRunner{
		Engine: r.Engine, record: r.record,
		prepare: func(context.Context, record.Item) error { return nil },
		track:   func(id object.ID, entry *record.Entry) { made[id] = entry },
	}
	err := runner.run(ctx, runnable, event)
	var leftovers []prune.Decision
	for id, entry := range made {
		if entry != nil {
			r.record.Entries = append(slices.DeleteFunc(slices.Clone(r.record.Entries), func(old *record.Entry) bool { return old.ID == id }), entry)
			leftovers = append(leftovers, prune.Situation{Destroy: true, Applications: r.record.Applications}.Alone(entry.Item))
		}
	}
	if err != nil {
		return err
	}
	for _, hook := range runnable {
		application := r.record.Applications[hook.Paths[0]]
		application.Ran = append(slices.Clone(application.Ran), event)
		r.record.Applications[hook.Paths[0]] = application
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
