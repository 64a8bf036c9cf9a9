package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Message is a warning or an error for the user. Its detail may quote a manifest, and so contain control characters.
type Message struct {
	IsError         bool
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
	*m = append(*m, Message{IsError: true, Summary: summary, Detail: Explain(err, moreSteps...)})
}

// FailRender adds one error for each application of a tree that has a fault. root is the name of the tree's root.
func (m *Messages) FailRender(root string, err error, moreSteps ...string) {
	for _, cause := range hint.Split(err) {
		path := root
		var located *tree.Error
		if errors.As(cause, &located) {
			path = located.Path
			cause = located.Err
		}
		m.Fail(cannot("render", path), cause, moreSteps...)
	}
}

// Warn adds one message for each summary and application. Terraform would show only the first of several warnings
// with one summary, so the summary names the application, and its details are joined.
func (m *Messages) Warn(warnings []tree.Warning) {
	var summaries []string
	details := map[string][]string{}
	for _, warning := range warnings {
		summary := fmt.Sprintf("%s (application %q)", warning.Summary, warning.Path)
		if details[summary] == nil {
			summaries = append(summaries, summary)
		}
		details[summary] = append(details[summary], warning.Detail)
	}
	for _, summary := range summaries {
		*m = append(*m, Message{Summary: summary, Detail: strings.Join(details[summary], "\n")})
	}
}

// WarnOf adds a warning about one application, if there are any details.
func (m *Messages) WarnOf(path, summary string, details ...string) {
	var warnings []tree.Warning
	for _, detail := range details {
		warnings = append(warnings, tree.Warning{Path: path, Summary: summary, Detail: detail})
	}
	m.Warn(warnings)
}

// redact passes all details through a filter.
func (m Messages) redact(filter func(string) string) {
	for i := range m {
		m[i].Detail = filter(m[i].Detail)
	}
}

// Explain gives the causes of err, each once, and then the next steps.
func Explain(err error, moreSteps ...string) string {
	var causes, steps []string
	for _, one := range hint.Split(err) {
		if cause := one.Error(); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
		if step := hint.Of(one); step != "" && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	paragraphs := slices.Concat([]string{strings.Join(causes, "\n")}, steps, moreSteps)
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

// cannot returns the summary of a failed operation on an application.
func cannot(verb, path string) string { return fmt.Sprintf("Cannot %s application %q", verb, path) }
