package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Apply asks for a resource to be created or updated.
type Apply struct {
	ID string
	// PriorID is empty for a create, and differs from ID for a rename.
	PriorID string
	// Instance is the resource instance in Terraform's state.
	Instance string
	// Successor, unless it is empty, is the instance that gets the record once the apply has finished.
	Successor string
	// FollowsDestroy marks the create of a replacement, whose old instance has been destroyed.
	FollowsDestroy bool
	// Outline stands in for a record that is lost, and may be nil.
	Outline *record.Record

	// Render makes the real render. It is called once no other run can change the values in the record.
	Render    func(context.Context) (*plan.Real, error)
	Revisions map[string]string
	// Spec is a digest of the configuration.
	Spec string
	// Arguments are the configuration itself, for the record to keep.
	Arguments json.RawMessage

	Adoption adopt.Mode
	// Predecessor's objects are taken over whatever Adoption says.
	Predecessor owner.Predecessor
	// Takeover is what the plan has shown to be removed of the predecessor.
	Takeover plan.Takeover
	// GivenBack are the objects that the replaced instance had borrowed. They too are taken whatever Adoption says.
	GivenBack []object.ID
	// Wait asks for the last objects to be awaited too.
	Wait         bool
	HealthChecks []spec.HealthCheck
	// LeaveDrift asks for the settings to be recorded, and for no object to be written.
	LeaveDrift bool
	// Planned is the state that the plan has started from. Only the drift that it shows is healed.
	Planned plan.State
	// Leftovers are all that a create may delete of one that did not finish, if its plan KnowsLeftovers.
	Leftovers      []string
	KnowsLeftovers bool

	// Nested are the nodes below the tree that Flux is to reconcile, step by step.
	Nested [][]*tree.Node
	// Keep asks for a failure to be left as it is. Otherwise undoing it may take CleanupTime.
	Keep        bool
	CleanupTime time.Duration
	Progress    Progress
}

// isFirstCreate reports whether the apply, which has opened rec, continues neither an instance nor a record.
func (a Apply) isFirstCreate(rec *record.Record) bool {
	return a.PriorID == "" && !a.FollowsDestroy && rec.Stored.Version == ""
}

// Result is how far an apply got.
type Result struct {
	// Observation is the state that the apply left, or nil if it has no record of its own.
	Observation *record.Observation
	Warnings    []string
	// Aftermath says, in sentences, what became of an apply that failed.
	Aftermath string
	// Undone reports that all is as it was before the apply.
	Undone bool
}

// Apply converges on a tree: the record first, then the objects, then what has left.
// Its result holds even with an error.
func (e *Engine) Apply(ctx context.Context, request Apply) (result Result, err error) {
	if other, found := e.instances.LoadOrStore(request.ID, request.Instance); found && other != request.Instance {
		return result, hint.With(fmt.Errorf("two resources have the id %s", request.ID), "Give one of them another name.")
	}
	ctx, lock, err := e.lock(ctx, request.Progress, request.ID, cmp.Or(request.PriorID, request.ID))
	defer func() { result.Warnings = lock.End(ctx, err) }()
	if err != nil {
		return result, err
	}
	real, err := request.Render(ctx)
	if err != nil {
		return result, err
	}
	s, change, err := e.prepare(ctx, lock, request, real)
	if err != nil {
		return result, err
	}

	if request.LeaveDrift {
		s.Record().Revisions = request.Revisions
		if err := s.Inventory.Save(ctx); err != nil {
			return result, err
		}
	} else {
		a := e.newApply(ctx, s, request, change)
		defer a.waiter.Close()
		if err := a.begin(ctx); err != nil {
			return result, err
		}
		result, err = a.run(ctx)
		if err == nil && real.HasTakenSetAside {
			a.dropSetAside(ctx, lock.Records)
		}
	}
	if s.Inventory.IsDeleted() {
		return result, err
	}
	closing, cancel := session.Afterwards(ctx, session.ClosingTime)
	defer cancel()
	observation, observeErr := observe(closing, s.Reader, s.Record(), s.Live)
	result.Observation = observation
	return result, errors.Join(err, observeErr)
}

// dropSetAside deletes the generated values that a destroy has set aside, once a finished record has them.
func (a *apply) dropSetAside(ctx context.Context, records store.Store) {
	if err := records.DeleteGenerated(ctx, a.request.ID); err != nil {
		a.session.Warnings.Addf("Delete the Secret %s in the control namespace, which is no longer needed: %v.",
			store.GeneratedName(a.request.ID), err)
	}
}
