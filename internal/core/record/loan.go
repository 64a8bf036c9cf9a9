package record

import (
	"cmp"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// Loan is what the record keeps of an object that was only partly the resource's when it was adopted.
type Loan struct {
	// Before is the object as it was found, without its status and the server's own metadata.
	Before map[string]any `json:"before"`
	// Foreign are the fields that it had and the source did not state, apart from metadata and defaults.
	Foreign []field.Path `json:"foreign,omitempty"`
	// IsTraced marks the loan of an object that an earlier version of the provider has adopted. Before then has
	// only the object's apiVersion, so the resource's fields stay when the object is given back.
	IsTraced bool `json:"traced,omitempty"`
}

// WasTraced is IsTraced for a loan that may be nil.
func (l *Loan) WasTraced() bool { return l != nil && l.IsTraced }

// InheritLoan gives a new entry of an object what only its adoption could tell. old may be nil.
func (e *Entry) InheritLoan(old *Entry) {
	if old != nil {
		e.Loan = cmp.Or(e.Loan, old.Loan)
		e.Borrowed = e.Borrowed || old.Borrowed
	}
}
