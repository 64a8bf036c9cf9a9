package engine

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// ObserveNested returns, by path, the standing of each node of a nested tree, and of the former ones that it lacks.
func (e *Engine) ObserveNested(
	ctx context.Context, t *tree.Tree, former map[string]record.Nested,
) map[string]record.NestedStanding {
	return e.controllers.Nester().ObserveNested(ctx, readerFor(e.clusters, t.Root.Engine), t, former)
}

func (a *apply) nestedDelivery() delegate.NestedDelivery {
	return delegate.NestedDelivery{
		Reporter: delegate.ReporterOf(a.session), Clusters: a.session.Reader.Clusters,
		Steps: a.request.Nested, Wait: a.request.Wait,
	}
}

// fetchNested comes before the walk, which may await an object whose source has yet to fetch what that needs.
func (a *apply) fetchNested(ctx context.Context) {
	if len(a.request.Nested) > 0 {
		a.controllers.Nester().FetchNested(ctx, a.nestedDelivery())
	}
}

func (a *apply) deliverNested(ctx context.Context) error {
	if len(a.request.Nested) == 0 {
		return nil
	}
	return a.controllers.Nester().DeliverNested(ctx, a.nestedDelivery())
}
