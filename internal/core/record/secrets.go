package record

import (
	"encoding/json"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Ledger is what a plan needs to know about the values that it may not show. It holds
// none of them, and is in Terraform's private state too.
type Ledger struct {
	Mask object.Mask `json:"mask,omitzero"`
	// Rotation is the rotate_generated under which the generated values were made.
	Rotation string `json:"rotation,omitempty"`
	// Losses counts how often they were lost with the record.
	Losses int `json:"losses,omitempty"`
	// Calls are digests, under the mask, of the calls that have asked for a generated value.
	Calls []string `json:"calls,omitempty"`
	// Visible are the resource's own objects that its charts' lookups find.
	Visible []object.ID `json:"visible,omitempty"`
	// Sensitive is a digest, under the mask, of the sensitive values and the version of the write-only ones.
	Sensitive string `json:"sensitive,omitempty"`
	// WriteOnly holds the write-only values with blanks for their strings and numbers.
	WriteOnly map[string]any `json:"writeOnly,omitempty"`
	// WriteOnlyVersion is the version that they were sent with.
	WriteOnlyVersion string `json:"writeOnlyVersion,omitempty"`
}

// Vault holds those values. It never leaves the cluster, except to be rendered with.
type Vault struct {
	// Generated values are by rotation, and then by the call that asked for them. An
	// earlier rotation's stay until an apply has finished, so that a failed one can be taken back.
	Generated map[string]map[string]json.RawMessage `json:"generated,omitempty"`
	WriteOnly map[string]any                        `json:"writeOnly,omitempty"`
	// Applications are the real forms of those that their sets may not update, by their paths below the root.
	Applications map[string]map[string]any `json:"applications,omitempty"`
}

// Begin stores the values of an apply that is about to write.
func (r *Record) Begin(ledger Ledger, vault Vault) {
	// Until the apply has finished, the values of the last one have to stay known too.
	ledger.Rotation = r.Ledger.Rotation
	ledger.Calls = slices.Concat(r.Ledger.Calls, ledger.Calls)
	ledger.Visible = slices.Concat(r.Ledger.Visible, ledger.Visible)
	r.Ledger, r.Vault = ledger, vault
	r.Lost = false
}

// Finish drops what only an unfinished apply needs.
func (r *Record) Finish(ledger Ledger) {
	r.Ledger = ledger
	r.Vault.Generated = map[string]map[string]json.RawMessage{ledger.Rotation: r.Vault.Generated[ledger.Rotation]}
}
