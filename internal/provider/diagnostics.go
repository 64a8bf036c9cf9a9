package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

// addMessages turns messages into diagnostics. Their details may quote a manifest, so control characters are escaped.
// They may name a Secret, so the hash in such a name is masked.
func addMessages(diags *diag.Diagnostics, messages lifecycle.Messages) {
	for _, message := range messages {
		detail := visible.Lines(object.WithoutHashes(message.Detail))
		if message.IsError {
			diags.AddError(message.Summary, detail)
		} else {
			diags.AddWarning(message.Summary, detail)
		}
	}
}

func addError(diags *diag.Diagnostics, summary string, err error, moreSteps ...string) {
	var messages lifecycle.Messages
	messages.Fail(summary, err, moreSteps...)
	addMessages(diags, messages)
}
