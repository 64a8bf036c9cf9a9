package remove

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// awaitController sees the end of what a controller deletes, and drops from the record all that it no longer manages.
func awaitController(ctx context.Context, s *session.Session, decisions []prune.Decision) error {
	// The workloads of a nested application are deleted only once the application is.
	tierOf := func(decision prune.Decision) int {
		if spec.IsNodeKind(decision.GroupKind()) {
			return strings.Count(decision.Path(), "/")
		}
		return math.MaxInt
	}
	for _, tier := range order.Group(decisions, tierOf) {
		err := parallel.Each(tier, func(decision prune.Decision) error { return awaitWorkload(ctx, s, decision) })
		if err != nil {
			return err
		}
	}
	return nil
}

func awaitWorkload(ctx context.Context, s *session.Session, decision prune.Decision) error {
	id := decision.ID
	now, err := s.Reader.Get(ctx, []record.Item{decision.Item})
	isOutOfReach := errors.Is(err, cluster.ErrUnknownCluster)
	if err != nil && !isOutOfReach {
		return err
	}
	obj := now.Get(id)
	switch {
	case decision.Action == prune.Leave && (obj != nil || isOutOfReach):
		left := record.Entry{Item: decision.Item, UID: s.Inventory.Entry(id).UID}
		left.Role = record.Left
		s.Inventory.Set(left)
		s.Progress.Done(id.String())
		return nil
	case obj == nil || decision.Role == record.Hooked:
	case obj.GetDeletionTimestamp() != nil:
		if err := wait.Gone(ctx, s.Progress, id, now.EndpointOf(id), obj); err != nil {
			return hint.With(fmt.Errorf("%s has not gone: %w", id, err), "Clear the cause, and run again.")
		}
	case decision.Action != prune.Delete:
		s.Warnings.Add(decision.String())
	default:
		s.Warnings.Addf("%s has not deleted %s.", decision.AppliedBy.Title(), id)
	}
	s.Progress.Done(id.String())
	s.Inventory.Forget(id)
	return nil
}
