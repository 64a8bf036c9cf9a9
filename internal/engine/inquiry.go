package engine

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Standings tells how far a controller is with some applications and sets of a tree that is handed over, by path.
func (e *Engine) Standings(ctx context.Context, t *tree.Tree, paths []string) (map[string]record.Standing, error) {
	return e.inquiry(t.Root.Engine).Standings(ctx, recordOf(t, plan.TargetOf(t, nil, nil)), paths)
}

// recordOf returns as much of a record for a tree as it takes to ask a controller about that.
func recordOf(t *tree.Tree, target plan.Target) *record.Record {
	rec := &record.Record{
		ID:           t.Root.ID(),
		Engine:       t.Root.Engine,
		Applications: target.Applications,
		Hooks:        target.Hooks,
	}
	for i, obj := range t.Objects {
		rec.Entries = append(rec.Entries, &record.Entry{Item: target.Items[i], Forms: obj.Forms()})
	}
	return rec
}

// inquiry returns how to ask the controller of an engine that delegates.
func (e *Engine) inquiry(engine spec.Engine) delegate.Inquiry {
	return delegate.Inquiry{Reader: readerFor(e.clusters, engine), Controller: e.controllers[engine]}
}
