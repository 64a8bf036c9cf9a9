package delegate

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Nester is a Controller whose objects may be among the workloads of any engine. It then applies the tree below them.
type Nester interface {
	// ObserveNested returns the standing of each node of such a tree, by path, and of the former ones that it lacks.
	// It changes nothing.
	ObserveNested(
		ctx context.Context, reader live.Reader, t *tree.Tree, former map[string]record.Nested,
	) map[string]record.NestedStanding
	// FetchNested has the sources of the nodes fetched, before the objects that need their newest revisions are written.
	FetchNested(ctx context.Context, d NestedDelivery)
	// DeliverNested has the nodes applied, and returns on proof of that.
	DeliverNested(ctx context.Context, d NestedDelivery) error
}

// NestedDelivery asks for the nodes of a nested tree that a plan changes.
type NestedDelivery struct {
	Reporter
	Clusters cluster.Access
	// Steps hold the nodes. Each step needs those before it.
	Steps [][]*tree.Node
	// Wait asks for proof. Otherwise the controller is only asked.
	Wait bool
}

// Nester returns the controller that applies nested trees, or nil.
func (c Controllers) Nester() Nester {
	for _, controller := range c {
		if nester, nests := controller.(Nester); nests {
			return nester
		}
	}
	return nil
}
