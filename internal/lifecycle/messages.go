package lifecycle

import (
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Message is a warning or an error for the user. Its detail may quote a manifest, and so contain control characters.
type Message struct {
	IsError bool
	// Code is empty for an error.
	Code            warncode.Code
	Summary, Detail string
}

// Messages collects what one operation has to tell the user.
type Messages []Message

// HasError reports whether the operation has failed.
func (m Messages) HasError() bool {
	return slices.ContainsFunc(m, func(message Message) bool { return message.IsError })
}

// Fail adds an error. moreSteps follow the next steps that err has itself.
func (m *Messages) Fail(summary string, err error, moreSteps ...string) {
	*m = append(*m, Message{IsError: true, Summary: summary, Detail: hint.Explain(err, moreSteps...)})
}

// FailRender adds one error for each application of a tree that has a fault. root is the name of the tree's root.
func (m *Messages) FailRender(root string, err error) {
	for _, cause := range hint.Split(err) {
		path := root
		var located *tree.Error
		if errors.As(cause, &located) {
			path = located.Path
			cause = located.Err
		}
		m.Fail(cannot("render", path), cause)
	}
}

// redact passes all details through a filter.
func (m Messages) redact(filter func(string) string) {
	for i := range m {
		m[i].Detail = filter(m[i].Detail)
	}
}

// Hide masks the hashes of some names in all details.
func (m *Messages) Hide(names object.HashedNames) { m.redact(names.Redact) }

// cannot returns the summary of a failed operation on an application.
func cannot(verb, path string) string { return fmt.Sprintf("Cannot %s application %q", verb, path) }
