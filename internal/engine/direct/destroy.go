package direct

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// Destroy removes what a resource's record lists, and then the record.
func (e *Engine) Destroy(ctx context.Context, request engine.Destroy) (warnings []string, err error) {
	store, err := e.store(ctx)
	if err != nil {
		return nil, err
	}
	rec, err := store.Load(ctx, request.ID)
	switch rec = cmp.Or(rec, request.Outline); {
	case err != nil:
		return nil, err
	case rec == nil:
		return []string{"The cluster has no record of " + request.ID + ", so nothing was deleted."}, nil
	case rec.Instance != request.Instance:
		// Under create_before_destroy the successor has taken the record over.
		return nil, nil
	case request.Replaced && rec.Applies == 0:
		// Terraform replaces a resource whose create failed. Its successor resumes that create.
		return nil, nil
	}
	e.expectClusters(rec)
	if err := e.discoverAll(ctx, rec.Items()); err != nil {
		return nil, err
	}
	s, err := e.survey(ctx, rec.ID, rec.Items())
	if err != nil {
		return nil, err
	}
	s.readMarkers(rec)
	rec.Unfinished = true
	if err := saveFirst(ctx, store, rec); err != nil {
		return nil, err
	}
	controlNamespace, _ := record.SplitID(rec.ID)
	r := remover{Engine: e, record: rec, survey: s, notes: &notes{}, destroy: true}
	err = r.remove(ctx, prune.Decide(prune.Situation{
		Recorded: rec.Items(), Destroy: true, Applications: rec.Applications, ControlNamespace: controlNamespace,
	}))
	if err == nil {
		err = errors.Join(deleteFormer(ctx, store, rec), store.Delete(ctx, rec.ID))
	} else {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closingTime)
		defer cancel()
		err = errors.Join(err, store.Save(closing, rec))
	}
	slices.Sort(r.notes.all)
	return r.notes.all, err
}
