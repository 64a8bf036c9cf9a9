package remove

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// runDeleteHooks runs the hooks that are due before or after a tier.
// A parent's come first before it, and last after it.
func (r Remover) runDeleteHooks(
	ctx context.Context, request Request, uninstalls []recovery.Uninstall, event object.Event, tier int,
) error {
	due := slices.DeleteFunc(slices.Clone(uninstalls), func(u recovery.Uninstall) bool { return !u.IsDue(event, tier) })
	if event == object.PostDelete {
		slices.Reverse(due)
	}
	for _, uninstall := range due {
		leftovers, err := r.runOnce(ctx, uninstall, event)
		if err != nil {
			return err
		}
		// No later run would prune what a delete hook has left.
		destroy := prune.Situation{Destroy: true, Applications: r.Session.Record().Applications}
		var decisions []prune.Decision
		for _, item := range leftovers {
			decisions = append(decisions, destroy.DecideOne(item))
		}
		if err := r.carryOut(ctx, request, decisions); err != nil {
			return err
		}
	}
	return nil
}

// runOnce runs an application's hooks for an event, and returns the objects that they have made. Hooks that an
// earlier attempt has run do not run again, since what they need may be gone by now.
func (r Remover) runOnce(ctx context.Context, uninstall recovery.Uninstall, event object.Event) ([]record.Item, error) {
	s := r.Session
	application := s.Record().Applications[uninstall.Path]
	if slices.Contains(application.Ran, event) {
		return nil, nil
	}
	runnable, err := r.withNamespaces(ctx, hook.At(uninstall.Hooks, event))
	if len(runnable) == 0 {
		return nil, err
	}
	s.Progress.Stage(uninstall.Path, string(event)+" hooks")
	defer s.Progress.Stage(uninstall.Path, "")
	var made hook.Objects
	runner := &hook.Runner{Session: s, Waiter: r.Waiter, Made: made.Add}
	err = runner.Run(ctx, ctx, runnable, event)
	if ctx.Err() == nil {
		err = errors.Join(err, runner.CleanUp(ctx, err == nil))
	}
	if err != nil {
		return nil, err
	}
	application.Ran = append(slices.Clone(application.Ran), event)
	application.Synced = record.Uninstalled
	s.Record().Applications[uninstall.Path] = application
	return made.Items(), s.Inventory.Save(ctx)
}

// withNamespaces returns the hooks whose namespaces are still there to run in.
func (r Remover) withNamespaces(ctx context.Context, hooks []record.Hook) ([]record.Hook, error) {
	var runnable []record.Hook
	for _, one := range hooks {
		isGone, err := r.isNamespaceGone(ctx, one.ID)
		if err != nil {
			return nil, err
		}
		if !isGone {
			runnable = append(runnable, one)
		}
	}
	return runnable, nil
}

func (r Remover) isNamespaceGone(ctx context.Context, id object.ID) (bool, error) {
	client, err := r.Session.Reader.Clusters.Client(ctx, id.Cluster)
	if err != nil || id.Namespace == "" {
		return false, err
	}
	namespace, err := client.Get(ctx, cluster.Namespaces, "", id.Namespace)
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	return namespace == nil || namespace.GetDeletionTimestamp() != nil, err
}
