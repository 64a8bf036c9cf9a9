// Package engine is the contract between a resource and whatever applies its tree.
package engine

import (
	"context"
	"encoding/json"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Engine brings trees into clusters.
type Engine interface {
	// Home identifies the cluster that holds the records.
	Home(ctx context.Context) (record.Home, error)
	// Observe returns the state of a resource's objects, or nil if it is gone. outline,
	// here and in the requests, stands in for a record that is lost, and may be nil.
	Observe(ctx context.Context, id string, outline *record.Record) (*record.Observation, error)
	// Standings tells how far a controller is with some applications and sets of a tree that is handed over, by path.
	Standings(ctx context.Context, t *tree.Tree, paths []string) (map[string]record.Standing, error)
	// Review sets a planned tree against the cluster, and changes nothing. Its error is for what an apply would refuse.
	Review(ctx context.Context, request Review) ([]Finding, error)
	// ReviewDestroy names what a controller would delete with a resource, beyond the objects of its outline.
	ReviewDestroy(ctx context.Context, outline *record.Record) []tree.Warning
	// Apply converges on a tree. Its result holds even with an error.
	Apply(ctx context.Context, request Apply) (Result, error)
	// Destroy removes what a resource's record lists, and then the record.
	Destroy(ctx context.Context, request Destroy) (warnings []string, err error)
	// Sync converges on what a resource's record has, and needs no source.
	Sync(ctx context.Context, request Sync) (warnings []string, err error)
}

// Progress takes the lines that say how far an operation is.
type Progress func(line string)

// Review asks what the cluster has to say about a plan.
type Review struct {
	ID string
	// PriorID is empty for a create. ReplacedID is then that of the resource which goes first, if any.
	PriorID, ReplacedID string
	Outline             *record.Record
	Rendering           *plan.Rendering
	Adoption            adopt.Mode
	Predecessor         owner.Predecessor
	// Resumable are the ids of failed creates, one of which a create may be about to resume under another name.
	Resumable []string
	// Drifted asks for a look at the objects that the plan does not change, too.
	Drifted bool
	// DryRun asks the API server to check the objects that change.
	DryRun bool
}

// Finding is something that a reviewer should know before the apply.
type Finding struct {
	tree.Warning
	// Refusal reports that the apply will fail on it, unless something else changes the cluster first.
	Refusal bool
}

// Apply asks for a resource to be created or updated.
type Apply struct {
	ID string
	// PriorID is empty for a create, and differs from ID for a rename.
	PriorID string
	// Instance is the resource instance in Terraform's state.
	Instance string
	Outline  *record.Record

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
	// Wait asks for the last objects to be awaited too.
	Wait         bool
	HealthChecks []spec.HealthCheck
	// LeaveDrift asks for the settings to be recorded, and for no object to be written.
	LeaveDrift bool
	// Conceded are the fields whose drift is left to a controller.
	Conceded map[object.ID][]field.Path

	// Keep asks for a failure to be left as it is. Otherwise undoing it may take CleanupTime.
	Keep        bool
	CleanupTime time.Duration
	Progress    Progress
}

// Result is how far an apply got.
type Result struct {
	// Observation is the state that the apply left, or nil if it has no record of its own.
	Observation *record.Observation
	Warnings    []string
	// Aftermath says, in sentences, what became of an apply that failed.
	Aftermath string
	// Undone reports that all is as it was before it.
	Undone bool
}

// Destroy asks for a resource instance to be removed.
type Destroy struct {
	ID       string
	Instance string
	Outline  *record.Record
	// Replaced reports that another instance follows in this apply, and Resumed that it goes on with a create that has failed.
	Replaced, Resumed bool
	// LetGo asks for the objects to be left to their next owner.
	LetGo    bool
	Progress Progress
}

// Sync asks for a resource's recorded render to be applied again.
type Sync struct {
	ID       string
	RunHooks bool
	Progress Progress
}
