package hidden

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Renewal names the generated certificates that are in the last third of their lives. The clock moves between plan
// and apply, so a refresh decides it, and private state carries it to the apply.
//
// A leaf is renewed with its authority, since the authority is one of its arguments.
type Renewal struct {
	// Slots are digests of where their calls are.
	Slots []string `json:"slots,omitempty"`
	// Objects hold them. No lookup finds these, or a chart that reuses its certificate would never make another.
	Objects []object.ID `json:"objects,omitempty"`
}

// HoldersOfDue returns the objects and hooks of a record that have a generated certificate which is due.
func HoldersOfDue(rec *record.Record, now time.Time) map[object.ID]record.Forms {
	var due []string
	for _, values := range rec.Vault.Generated {
		for _, value := range values {
			if pair, isPair := pairIn(value); isPair && isDue(pair.certificate(), now) {
				due = append(due, pair.certText())
			}
		}
	}
	if len(due) == 0 || rec.Engine.Delegates() {
		return nil
	}
	holders := map[object.ID]record.Forms{}
	for _, hook := range rec.Hooks {
		holders[hook.ID] = hook.Forms
	}
	for _, entry := range rec.Entries {
		if entry.Role == record.Rendered {
			holders[entry.ID] = entry.Forms
		}
	}
	maps.DeleteFunc(holders, func(_ object.ID, forms record.Forms) bool {
		return !slices.ContainsFunc(due, func(text string) bool { return hasText(forms, text) })
	})
	return holders
}

// hasText reports whether an object has a PEM block. A template may indent that, so one of its lines has to do.
func hasText(forms record.Forms, block string) bool {
	if forms.Shown == nil {
		return false
	}
	// The first line after the header has the certificate's serial number.
	line := strings.Split(block, "\n")[1]
	for _, text := range textsOf(forms.Manifest) {
		if holds(text, line) {
			return true
		}
	}
	return false
}

// DueSlots returns Renewal.Slots for the last real render.
func (v *Vault) DueSlots(config Config, ledger record.Ledger, now time.Time) []string {
	var slots []string
	for _, u := range v.uses() {
		if pair, isPair := pairIn(u.value); isPair && !u.isFresh && isDue(pair.certificate(), now) {
			slots = append(slots, indexOf(ledger, config).digest(u.Slot))
		}
	}
	return slots
}

// WithKeyless returns a ledger that names the authorities which the last real render has had without their keys.
func (v *Vault) WithKeyless(config Config, ledger record.Ledger) record.Ledger {
	ledger.Keyless = nil
	for _, u := range v.uses() {
		if u.isAuthority() && isKeyless(u.value) {
			ledger.Keyless = append(ledger.Keyless, indexOf(ledger, config).digest(u.Slot))
		}
	}
	return ledger
}
