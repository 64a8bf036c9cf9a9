package direct

import (
	"cmp"
	"context"
	"errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
)

// Destroy removes what a resource's record lists, and then the record.
func (e *Engine) Destroy(ctx context.Context, request engine.Destroy) (warnings []string, err error) {
	// Taking the Lease would make the control namespace, also where there is nothing to destroy.
	if rec, warnings, err := e.destroyable(ctx, request); rec == nil {
		return warnings, err
	}
	ctx, o, err := e.start(ctx, request.Progress, request.ID)
	defer func() { warnings = append(warnings, o.end(ctx, err)...) }()
	if err != nil {
		return nil, err
	}
	rec, warnings, err := e.destroyable(ctx, request)
	if rec == nil {
		return warnings, err
	}
	ctx = reaching(ctx, rec.Engine)
	if err := o.open(ctx, rec); err != nil {
		return nil, err
	} else if request.LetGo {
		return nil, o.letGo(ctx)
	}
	return nil, o.destroy(ctx)
}

// destroyable returns the record, or nil if it is not this request's to destroy.
func (e *Engine) destroyable(ctx context.Context, request engine.Destroy) (rec *record.Record, warnings []string, err error) {
	records, err := e.store(ctx)
	if err != nil {
		return nil, nil, err
	}
	rec, err = records.Load(ctx, request.ID)
	switch rec = cmp.Or(rec, request.Outline); {
	case err != nil:
		return nil, nil, err
	case rec == nil && request.LetGo:
		return nil, nil, nil
	case rec == nil:
		return nil, []string{"The cluster has no record of " + request.ID + ", so nothing was deleted."}, nil
	case rec.Instance != request.Instance:
		// Under create_before_destroy the successor has taken the record over.
		return nil, nil, nil
	case request.Resumed && rec.Phase() == record.Creating:
		// Terraform replaces a resource whose create failed. Its successor resumes that create.
		return nil, nil, nil
	case request.Replaced && rec.Phase() == record.Creating && rec.HasTakenOver():
		return nil, []string{"The failed create of " + request.ID + " has taken over objects that were there before it, so nothing was deleted. " +
			"A replacement with the same id resumes it. To remove it, import it and destroy that."}, nil
	}
	return rec, nil, nil
}

func (o *operation) destroy(ctx context.Context) (err error) {
	rec := o.record
	if err := o.discoverAll(ctx, rec.Items()); err != nil {
		return err
	}
	if o.survey, err = o.Engine.survey(ctx, rec.ID, rec.Items()); err != nil {
		return err
	}
	o.survey.readMarkers(rec)
	rec.Unfinished, rec.Good = true, nil
	if err := o.save(ctx); err != nil {
		return err
	}
	controlNamespace, _ := record.SplitID(rec.ID)
	r := remover{operation: o, situation: prune.Situation{Recorded: rec.Items(), Destroy: true, Applications: rec.Applications, ControlNamespace: controlNamespace}}
	if err := r.remove(ctx, prune.Decide(r.situation)); err != nil {
		return errors.Join(err, o.saveLast(ctx))
	}
	return o.deleteRecord(ctx)
}
