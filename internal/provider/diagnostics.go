package provider

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// explain gives the causes of err, each once, and then the next steps.
func explain(err error, moreSteps ...string) string {
	var causes, steps []string
	for _, one := range hint.Split(err) {
		if cause := one.Error(); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
		if step := hint.Of(one); step != "" && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return strings.TrimSpace(strings.Join(slices.Concat([]string{strings.Join(causes, "\n")}, steps, moreSteps), "\n\n"))
}

// escaped is a diagnostic that may quote a manifest. It keeps the raw text, in which secrets can still be found.
type escaped struct{ diag.Diagnostic }

func (e escaped) Detail() string { return visible.Lines(e.Diagnostic.Detail()) }

func (e escaped) Equal(other diag.Diagnostic) bool {
	same, isEscaped := other.(escaped)
	return isEscaped && e.Diagnostic.Equal(same.Diagnostic)
}

func addError(diags *diag.Diagnostics, summary string, err error, moreSteps ...string) {
	diags.Append(escaped{diag.NewErrorDiagnostic(summary, explain(err, moreSteps...))})
}

// addRenderErrors adds one diagnostic for each application of a tree that has a fault.
func addRenderErrors(diags *diag.Diagnostics, root string, err error, moreSteps ...string) {
	for _, one := range hint.Split(err) {
		path := root
		var located *tree.Error
		if errors.As(one, &located) {
			path, one = located.Path, located.Err
		}
		addError(diags, fmt.Sprintf("Cannot render application %q", path), one, moreSteps...)
	}
}

// Terraform folds warnings of one summary into the first, so each names its application there.
func addWarnings(diags *diag.Diagnostics, warnings []tree.Warning) {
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
		diags.Append(escaped{diag.NewWarningDiagnostic(summary, strings.Join(details[summary], "\n"))})
	}
}

func warn(diags *diag.Diagnostics, path, summary string, details ...string) {
	addWarnings(diags, convert(details, func(detail string) tree.Warning {
		return tree.Warning{Path: path, Summary: summary, Detail: detail}
	}))
}

// redact passes the details of all diagnostics through a filter.
func redact(diags *diag.Diagnostics, filter func(string) string) {
	for i, diagnostic := range *diags {
		if e, isEscaped := diagnostic.(escaped); isEscaped {
			diagnostic = e.Diagnostic
		}
		if diagnostic.Severity() == diag.SeverityError {
			(*diags)[i] = escaped{diag.NewErrorDiagnostic(diagnostic.Summary(), filter(diagnostic.Detail()))}
		} else {
			(*diags)[i] = escaped{diag.NewWarningDiagnostic(diagnostic.Summary(), filter(diagnostic.Detail()))}
		}
	}
}
