package record

import (
	"encoding/json"
	"maps"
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
	// Tags hold the tag that a generated value is shown with, by digests of the names by which it is recognised.
	Tags map[string]string `json:"tags,omitempty"`
	// Slots hold, by a digest of where a call is, a digest of the call that was last made there.
	Slots map[string]string `json:"slots,omitempty"`
	// Keyless are the slots of certificate authorities that were recovered from live objects without their keys.
	Keyless []string `json:"keyless,omitempty"`
	// Visible are the resource's own objects that its charts' lookups find.
	Visible []object.ID `json:"visible,omitempty"`
	// ConcealsLookups reports that a plan has placeholders for the credentials in all that lookups find. An earlier
	// version of the provider had them only for a Secret's data.
	ConcealsLookups bool `json:"concealsLookups,omitempty"`
	// Sensitive is a digest, under the mask, of the sensitive values and the version of the write-only ones.
	Sensitive string `json:"sensitive,omitempty"`
	// Encrypted is a digest of the ciphertext of the files that were decrypted.
	Encrypted string `json:"encrypted,omitempty"`
	// WriteOnly holds the write-only values with blanks for their strings and numbers.
	WriteOnly map[string]any `json:"writeOnly,omitempty"`
	// WriteOnlyVersion is the version that they were sent with.
	WriteOnlyVersion string `json:"writeOnlyVersion,omitempty"`
}

// Vault holds the values that a plan may not show. It never leaves the cluster, except to be rendered with.
type Vault struct {
	// Generated values are by rotation, and then by the call that asked for them. An
	// earlier rotation's stay until an apply has finished, so that a failed one can be taken back.
	Generated map[string]map[string]json.RawMessage `json:"generated,omitempty"`
	// Purposes hold, by call, what the values of the last render were for.
	Purposes  map[string]string `json:"purposes,omitempty"`
	WriteOnly map[string]any    `json:"writeOnly,omitempty"`
	// Applications are the real forms of those that their sets may not update, by their paths below the root.
	Applications map[string]map[string]any `json:"applications,omitempty"`
}

// Renewed returns the name under which Vault.Generated has a rotation's values while certificates are being renewed.
// The values from before stay under the rotation's own name until an apply has finished.
func Renewed(rotation string) string { return rotation + "\nrenewed" }

// Begin stores the values of an apply that is about to write.
func (r *Record) Begin(ledger Ledger, vault Vault) {
	// Until the apply has finished, the values of the last one have to stay known too.
	ledger.Rotation = r.Ledger.Rotation
	ledger.Calls = slices.Concat(r.Ledger.Calls, ledger.Calls)
	ledger.Visible = slices.Concat(r.Ledger.Visible, ledger.Visible)
	ledger.Tags = Merged(r.Ledger.Tags, ledger.Tags)
	ledger.Slots = Merged(r.Ledger.Slots, ledger.Slots)
	r.Ledger, r.Vault = ledger, vault
	r.Lost = false
}

// Finish drops what only an unfinished apply needs.
func (r *Record) Finish(ledger Ledger) {
	r.Ledger = ledger
	values := r.Vault.Generated[Renewed(ledger.Rotation)]
	if values == nil {
		values = r.Vault.Generated[ledger.Rotation]
	}
	r.Vault.Generated = map[string]map[string]json.RawMessage{ledger.Rotation: values}
}

// Merged returns a new map with the entries of all. A later map's entry beats an earlier one's.
func Merged[V any](all ...map[string]V) map[string]V {
	merged := map[string]V{}
	for _, entries := range all {
		maps.Copy(merged, entries)
	}
	return merged
}
