package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// progress returns where the lines of one operation go. done, called after the last, warns if the file could not be written.
func (c *configured) progress(ctx context.Context, diags *diag.Diagnostics) (report engine.Progress, done func()) {
	var failure error
	report = func(line string) {
		if tflog.Info(ctx, line); c.progressFile != "" {
			failure = cmp.Or(failure, progress.Append(c.progressFile, line))
		}
	}
	return report, func() {
		if failure != nil {
			diags.AddWarning("Cannot write to progress_file", failure.Error())
		}
	}
}
