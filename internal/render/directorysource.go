package render

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/directory"
)

func (r renderer) plainDirectory(ctx context.Context, c checkout) (Result, error) {
	options := orEmpty(c.source.Directory)
	jsonnet := orEmpty(options.Jsonnet)
	jsonnet.ExtVars = c.variables.expandJsonnet(jsonnet.ExtVars)
	jsonnet.TLAs = c.variables.expandJsonnet(jsonnet.TLAs)
	options.Jsonnet = &jsonnet

	output, err := directory.Read(ctx, c.files, c.dir, options, r.sops)
	return Result{Manifests: output.Manifests, Warnings: output.Warnings, Skipped: output.Skipped}, err
}
