package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// progress returns where the lines of one operation go. The caller calls done after the last line, which warns if
// progress_file could not be written.
func (c *configured) progress(ctx context.Context, diags *diag.Diagnostics) (report engine.Progress, done func()) {
	var failure error
	report = func(line string) {
		tflog.Info(ctx, line)
		if c.progressFile != "" {
			failure = cmp.Or(failure, progress.Append(c.progressFile, line))
		}
	}
	return report, func() {
		if failure != nil {
			var messages lifecycle.Messages
			messages.WarnOfRun(warncode.ProgressFile, failure.Error())
			c.tell(diags, messages)
		}
	}
}
