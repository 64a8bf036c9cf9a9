package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
)

func (r *secretResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	identify(resp.Identity, &req.State)
	state := attributesOf(req.State.Raw)
	secret, memory := r.secretOf(state), loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
	if len(r.unknown) > 0 || resp.Diagnostics.HasError() {
		return
	}
	r.withHome(ctx, "refresh", secret, &resp.Diagnostics, func(client *cluster.Client) error {
		live, err := client.Get(ctx, cluster.Secrets, secret.Namespace, secret.Name)
		if err != nil {
			return err
		} else if live == nil {
			resp.State.RemoveResource(ctx)
			return nil
		}
		if state[statusAttribute].IsNull() {
			r.kind.imported(state, live)
			secret = r.secretOf(state)
			memory = standalone.Resume(secret, live)
			if memory.Companion, err = resumeCompanion(ctx, client, secret, state); err != nil {
				return err
			}
			saveMemory(ctx, resp.Private, memory, &resp.Diagnostics)
		}
		rendered, drift, err := standalone.Observe(secret, memory, live)
		if err == nil {
			var more []string
			more, err = memory.Companion.Observe(ctx, client, secret.Path, rendered)
			drift = append(drift, more...)
		}
		state.setSecretState(rendered, drift)
		resp.State.Raw = state.object(req.State.Raw.Type())
		return err
	})
}
