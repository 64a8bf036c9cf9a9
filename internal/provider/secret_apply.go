package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
)

func (r *secretResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer identify(resp.Identity, &resp.State)
	r.apply(ctx, req.Config, req.Plan, nil, standalone.Memory{}, outcome{&resp.State, resp.Private, &resp.Diagnostics})
}

func (r *secretResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer identify(resp.Identity, &resp.State)
	memory := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	r.apply(ctx, req.Config, req.Plan, new(r.secretOf(attributesOf(req.State.Raw))), memory, outcome{&resp.State, resp.Private, &resp.Diagnostics})
}

func (r *secretResource) apply(ctx context.Context, config tfsdk.Config, planned tfsdk.Plan, prior *standalone.Secret, memory standalone.Memory, out outcome) {
	secret, state := r.secretOf(attributesOf(config.Raw)), attributesOf(planned.Raw)
	operation := "update"
	if prior == nil {
		operation = "create"
	}
	ctx, cancel := withTimeout(ctx, state, operation)
	defer cancel()
	r.withHome(ctx, "apply", secret, out.diags, func(client *cluster.Client) (err error) {
		if err := r.kind.verify(ctx, r.run, secret); err != nil {
			return err
		}
		renamed := prior != nil && prior.ID() != secret.ID()
		if memory, err = standalone.Apply(ctx, client, secret, memory, prior != nil && !renamed); err != nil {
			return err
		}
		state.setSecretState(secret.Rendered(), nil)
		state.setText(idAttribute, secret.Namespace+"/"+secret.Path)
		out.state.Raw = state.object(planned.Raw.Type())
		memory.Companion, err = standalone.ApplyCompanion(ctx, client, secret, memory.Companion, cmp.Or(prior, &secret).Owner)
		if saveMemory(ctx, out.private, memory, out.diags); err == nil && renamed {
			err = r.remove(ctx, client, *prior)
		}
		if err == nil && secret.Companion != nil {
			err = r.flux.Fetch(ctx, client, &unstructured.Unstructured{Object: secret.Companion})
		}
		return err
	})
}

func (r *secretResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := attributesOf(req.State.Raw)
	ctx, cancel := withTimeout(ctx, state, "delete")
	defer cancel()
	secret := r.secretOf(state)
	memory := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	r.withHome(ctx, "destroy", secret, &resp.Diagnostics, func(client *cluster.Client) error {
		if err := memory.Companion.Delete(ctx, client, secret.Owner); err != nil {
			return err
		}
		return r.remove(ctx, client, secret)
	})
}

// remove has the run read the Secret first, since a set may yet have to prune what is on its cluster.
func (r *secretResource) remove(ctx context.Context, client *cluster.Client, secret standalone.Secret) error {
	r.run.Clusters.Withdraw(secret.ID())
	if _, err := r.run.Clusters.StoredSecrets(ctx, cluster.Home, secret.Labels[spec.SecretTypeLabel], []string{secret.Namespace}); err != nil {
		return err
	}
	return standalone.Delete(ctx, client, secret)
}
