// Package engine is the contract between a resource and whatever applies its tree.
package engine

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Engine brings trees into clusters.
type Engine interface {
	// Home identifies the cluster that holds the records.
	Home(ctx context.Context) (plan.Home, error)
	// Observe returns the state of a resource's objects, or nil if it is gone. outline,
	// here and in the requests, stands in for a record that is lost, and may be nil.
	Observe(ctx context.Context, id string, outline *record.Record) (*plan.Observation, error)
	// Apply converges on a tree. Its result holds even with an error.
	Apply(ctx context.Context, request Apply) (Result, error)
	// Destroy removes what a resource's record lists, and then the record.
	Destroy(ctx context.Context, request Destroy) (warnings []string, err error)
}

// Apply asks for a resource to be created or updated.
type Apply struct {
	ID string
	// PriorID is empty for a create, and differs from ID for a rename.
	PriorID string
	// Instance is the resource instance in Terraform's state.
	Instance string
	Outline  *record.Record

	Tree      *tree.Tree
	Revisions map[string]string
	// Ledger and Vault go into the record before any object is written.
	Ledger record.Ledger
	Vault  record.Vault
	// Spec is a digest of the configuration.
	Spec string

	// Adopt allows taking over objects that belong to something else.
	Adopt bool
	// Wait asks for the last objects to be awaited too.
	Wait bool
	// LeaveDrift asks for the settings to be recorded, and for no object to be written.
	LeaveDrift bool
}

// Result is how far an apply got.
type Result struct {
	// Observation is the state that the apply left, or nil if it wrote nothing.
	Observation *plan.Observation
	Warnings    []string
}

// Destroy asks for a resource instance to be removed.
type Destroy struct {
	ID       string
	Instance string
	Outline  *record.Record
	// Replaced reports that an instance of the same id follows in this apply.
	Replaced bool
}
