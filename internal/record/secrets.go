package record

import (
	"encoding/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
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
	// WriteOnly holds the write-only values with blanks for their strings and numbers.
	WriteOnly map[string]any `json:"writeOnly,omitempty"`
	// WriteOnlyVersion is the version that they were sent with.
	WriteOnlyVersion string `json:"writeOnlyVersion,omitempty"`
}

// Vault holds those values. It never leaves the cluster, except to be rendered with.
type Vault struct {
	// Generated values are by the call that asked for them.
	Generated map[string]json.RawMessage `json:"generated,omitempty"`
	WriteOnly map[string]any             `json:"writeOnly,omitempty"`
}
