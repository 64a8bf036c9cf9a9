package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/remove"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
)

// Destroy asks for a resource instance to be removed.
type Destroy struct {
	ID       string
	Instance string
	// Outline stands in for a record that is lost, and may be nil.
	Outline *record.Record
	// Replaced reports that another instance follows in this apply.
	Replaced bool
	// Resumed reports that this successor has the id to go on with a create that has failed.
	// It does so only if the workloads can pass to SuccessorEngine.
	Resumed         bool
	SuccessorEngine spec.Engine
	Progress        Progress
}

// Destroy removes what a resource's record lists, and then the record.
func (e *Engine) Destroy(ctx context.Context, request Destroy) (warnings []string, err error) {
	return e.endRecord(ctx, request, func(ctx context.Context, s *session.Session) error {
		rec := s.Record()
		situation := prune.Situation{
			Recorded: rec.Items(), Destroy: true, Applications: rec.Applications, ControlNamespace: rec.ControlNamespace(),
		}
		decisions := prune.Decide(situation)
		if err := recovery.CheckReviewed(request.Outline, decisions); err != nil {
			return err
		}
		rec.Unfinished = true
		rec.Good = nil
		if err := s.Inventory.Save(ctx); err != nil {
			return err
		}
		waiter := wait.New(ctx, s)
		defer waiter.Close()
		err := e.remover(s, waiter).Remove(ctx, remove.Request{Decisions: decisions, Situation: situation})
		if err != nil {
			return errors.Join(err, s.Inventory.SaveLast(ctx))
		}
		return nil
	})
}

// endRecord calls disposeOfObjects for a record, and then deletes the record.
// It does neither if the record is not this request's to end.
func (e *Engine) endRecord(
	ctx context.Context, request Destroy, disposeOfObjects func(context.Context, *session.Session) error,
) (warnings []string, err error) {
	// Taking the Lease would make the control namespace, also where there is nothing to do.
	if rec, warnings, err := e.recordToEnd(ctx, request); rec == nil {
		return warnings, err
	}
	ctx, lock, err := e.lock(ctx, request.Progress, request.ID)
	defer func() { warnings = append(warnings, lock.End(ctx, err)...) }()
	if err != nil {
		return nil, err
	}
	rec, warnings, err := e.recordToEnd(ctx, request)
	if rec == nil {
		return warnings, err
	}
	s, err := openToRemove(ctx, lock, rec)
	if err != nil {
		return nil, err
	}
	if err := disposeOfObjects(ctx, s); err != nil {
		return nil, err
	}
	return nil, s.Inventory.Delete(ctx)
}

// recordToEnd returns the record, or nil if it is not this request's to end.
func (e *Engine) recordToEnd(ctx context.Context, request Destroy) (*record.Record, []string, error) {
	stored, err := e.load(ctx, request.ID)
	if err != nil {
		return nil, nil, err
	}
	recovery.Reconcile(stored, request.Outline)
	rec := cmp.Or(stored, request.Outline)
	isResumed := request.Resumed && rec != nil && e.controllers.CanTransfer(rec.Engine, request.SuccessorEngine)
	destruction := recovery.Destruction{
		ID: request.ID, Instance: request.Instance, Replaced: request.Replaced, Resumed: isResumed,
	}
	destroys, warning := destruction.Destroys(rec)
	switch {
	case destroys:
		return rec, nil, nil
	case warning != "":
		return nil, []string{warning}, nil
	}
	return nil, nil, nil
}

func (e *Engine) remover(s *session.Session, waiter *wait.Waiter) remove.Remover {
	return remove.Remover{Session: s, Waiter: waiter, Controllers: e.controllers, Tenancies: &e.tenancies}
}
