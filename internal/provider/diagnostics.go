package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

// addMessages turns messages into diagnostics. Their details may quote a manifest, so control characters are escaped.
func addMessages(diags *diag.Diagnostics, messages lifecycle.Messages) {
	for _, message := range messages {
		if message.IsError {
			diags.AddError(message.Summary, visible.Lines(message.Detail))
		} else {
			diags.AddWarning(message.Summary, visible.Lines(message.Detail))
		}
	}
}

func addError(diags *diag.Diagnostics, summary string, err error, moreSteps ...string) {
	var messages lifecycle.Messages
	messages.Fail(summary, err, moreSteps...)
	addMessages(diags, messages)
}

// warn adds a warning about one application, if there are any details.
func warn(diags *diag.Diagnostics, path, summary string, details ...string) {
	var messages lifecycle.Messages
	messages.WarnOf(path, summary, details...)
	addMessages(diags, messages)
}
