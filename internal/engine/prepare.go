package engine

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// change is what an apply has found out before its first write.
type change struct {
	real   *plan.Real
	target plan.Target
	wanted wanted
	// formerEngine is the engine that the record had before this apply.
	formerEngine spec.Engine
	// moved holds the applications that have a new destination or Helm release name, by path.
	moved map[string]bool
	// continued holds the recorded applications of which an object is still wanted, by path.
	continued map[string]bool
	// spared is the drift that the apply leaves, by object.
	spared map[object.ID]record.Observed
}

// prepare opens the record that an apply goes on with, and gives it the new settings. It writes nothing.
func (e *Engine) prepare(
	ctx context.Context, lock *session.Lock, request Apply, real *plan.Real,
) (*session.Session, change, error) {
	rec, err := resume(ctx, lock, request, real)
	if err != nil {
		return nil, change{}, err
	}
	if err := checkLeftovers(request, rec, real.Tree); err != nil {
		return nil, change{}, err
	}
	if !request.LeaveDrift {
		rec.KeepGood()
	}
	target := plan.TargetOf(real.Tree, rec.Items(), rec.Applications)
	if err := recovery.CheckReviewed(request.Outline, target.Removals(rec.Items())); err != nil {
		return nil, change{}, err
	}
	c := change{
		real: real, target: target, wanted: wantedOf(real, target),
		formerEngine: rec.Engine,
		moved:        recovery.Moved(rec.Applications, target.Applications),
		continued:    recovery.Continued(rec, target.Items),
	}

	formerApplications := rec.Applications
	rec.Applications = target.Applications
	rec.Spec, rec.Arguments = request.Spec, request.Arguments
	rec.HealthChecks = request.HealthChecks
	s, err := e.openToWrite(ctx, lock, opening{
		record: rec, reader: readerFor(lock.Clusters, real.Tree.Root.Engine), wanted: c.wanted,
		awaitsTerminating: !request.LeaveDrift,
		adoption: adopt.Policy{
			Names: rec.Names(), Mode: request.Adoption, Predecessor: request.Predecessor, GivenBack: request.GivenBack,
			ControllerNames: adopt.ControllerNames(rec.Items(), target.Items),
		},
	})
	if err != nil {
		return nil, change{}, err
	}
	if request.isFirstCreate(rec) && request.Adoption == adopt.Nothing {
		if err := recovery.CheckUnrecorded(rec.ID, target.Items, s.Journal.HistoryOf); err != nil {
			return nil, change{}, err
		}
	}
	if s.Journal.Resumes {
		recovery.MarkInterruptedUninstalls(rec, formerApplications, s.Journal.HistoryOf)
	}
	c.wanted = withoutExisting(s, c.wanted)
	if !request.LeaveDrift {
		c.spared, err = e.sparedDrift(ctx, s, c.wanted.tasks, request.Planned, formerApplications)
	}
	return s, c, err
}

func resume(ctx context.Context, lock *session.Lock, request Apply, real *plan.Real) (*record.Record, error) {
	start := recovery.Start{ID: request.ID, PriorID: request.PriorID, Instance: request.Instance, Outline: request.Outline}
	if start.PriorID == "" && real.LacksRecord {
		// The real render has looked for it under the same Lease.
		return recovery.Resume(start, nil, nil)
	}
	existing, err := lock.Records.Load(ctx, start.ID)
	if err != nil {
		return nil, err
	}
	var former *record.Record
	if start.IsRename() {
		if former, err = lock.Records.Load(ctx, start.PriorID); err != nil {
			return nil, err
		}
	}
	return recovery.Resume(start, existing, former)
}

func wantedOf(real *plan.Real, target plan.Target) wanted {
	w := wanted{hooks: target.Hooks}
	for i, item := range target.Items {
		task := &write.Task{Item: item}
		if item.Role == record.Rendered {
			obj := real.Tree.Objects[i]
			task.Forms, task.Origin = obj.Forms(), obj.Origin
		}
		w.tasks = append(w.tasks, task)
	}
	return w
}
