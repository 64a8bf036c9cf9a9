package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/standalone"
)

// secretResource is the life cycle of a resource that is one Secret in Argo CD's format.
type secretResource struct {
	*configured
	identified
	kind secretKind
}

// secretKind is what tells one such resource from another.
type secretKind interface {
	typeName() string
	description() string
	attributes() attributeMap
	// secret reads a configuration or a state. Only a configuration has write-only values.
	secret(run *plan.Run, values attributes) standalone.Secret
	// imported fills a state that has only a name from the live Secret.
	imported(state attributes, live *unstructured.Unstructured)
	// verify runs before the Secret is written.
	verify(ctx context.Context, run *plan.Run, secret standalone.Secret) error
}

var (
	_ resource.ResourceWithConfigure   = (*secretResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*secretResource)(nil)
	_ resource.ResourceWithImportState = (*secretResource)(nil)
)

func (r *secretResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + r.kind.typeName()
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *secretResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	exports := exportAttributes()
	attributes := attributeMap{
		"engine":            optionalText("The engine whose applications use it: `direct`, `argocd` or `flux`. Default: the provider's.", stringvalidator.OneOf(spec.EngineNames...)),
		"control_namespace": optionalText("The namespace of the Secret. It is created if missing. "+controlNamespaceDefaults, check{"namespace", spec.ValidateNamespace}),
		idAttribute:         exports[idAttribute],
		driftAttribute:      exports[driftAttribute],
		statusAttribute:     schema.StringAttribute{Computed: true, MarkdownDescription: "`synced` or `drifted`."},
		renderedAttribute: schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The Secret as canonical JSON, with credentials masked and its other data decoded.",
		},
	}
	maps.Copy(attributes, r.kind.attributes())
	resp.Schema = schema.Schema{MarkdownDescription: r.kind.description(), Attributes: attributes}
}

func (r *secretResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configured, _ = req.ProviderData.(*configured)
}

// secretOf reads a configuration or a state. The provider's engine may have changed since a state was written, so its id says where the Secret is.
func (r *secretResource) secretOf(values attributes) standalone.Secret {
	values = maps.Clone(values)
	engine := spec.EngineNamed(cmp.Or(values.text("engine"), r.defaultEngine))
	applied, _ := record.SplitID(values.text(idAttribute))
	values.setText("engine", engine.Name())
	values.setText("control_namespace", cmp.Or(applied, values.text("control_namespace"), engine.ControlNamespace()))
	return r.kind.secret(r.run, values)
}

// withHome runs an operation on the home cluster, and reports its failure.
func (r *secretResource) withHome(ctx context.Context, verb string, secret standalone.Secret, diags *diag.Diagnostics, do func(*cluster.Client) error) {
	client, err := r.run.Clusters.Client(ctx, cluster.Home)
	if err == nil {
		err = do(client)
	}
	if err != nil {
		addError(diags, fmt.Sprintf("Cannot %s gitops%s %q", verb, r.kind.typeName(), secret.Path), err)
	}
}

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

// secret reads what all such resources have in common.
func (a attributes) secret(prefix, secretType, versionAttribute string) standalone.Secret {
	namespace, name := a.text("control_namespace"), a.text("name")
	secret := standalone.Secret{
		Owner: prefix + ":" + namespace + "/" + name, Path: name, Namespace: namespace, Name: prefix + "-" + name,
		Labels: a.textMap("labels"), Annotations: a.textMap("annotations"),
		Public: map[string]string{"name": name}, Private: map[string]string{},
	}
	secret.Labels[spec.SecretTypeLabel] = secretType
	if version := plain(a[versionAttribute]); version != nil {
		secret.Version = fmt.Sprint(version)
	}
	return secret
}

func (a attributes) setSecretState(rendered map[string]string, drift []string) {
	a.setTextMap(renderedAttribute, rendered)
	a.setTexts(driftAttribute, drift)
	a.setText(statusAttribute, string(plan.Synced))
	if len(drift) > 0 {
		a.setText(statusAttribute, string(plan.Drifted))
	}
}

func (r *secretResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.configured == nil {
		return
	}
	// Planning the Secret, below, takes this back unless it is removed or renamed.
	if !req.State.Raw.IsNull() {
		r.run.Clusters.Withdraw(r.secretOf(attributesOf(req.State.Raw)).ID())
	}
	if req.Plan.Raw.IsNull() {
		return
	}
	planned := attributesOf(req.Plan.Raw)
	secret, known := r.secretOf(attributesOf(req.Config.Raw)), req.Config.Raw.IsFullyKnown() && len(r.unknown) == 0
	if known && secret.Companion != nil {
		if err := checkFluxSource(ctx, r.run, secret); err != nil {
			addError(&resp.Diagnostics, fmt.Sprintf("Cannot plan gitops%s %q", r.kind.typeName(), secret.Path), err)
		}
	}
	// The run's other resources can use the Secret before it exists.
	if known {
		r.run.Clusters.Plan(secret.Object())
	} else {
		r.run.Clusters.PlanUnknown(secret.Labels[spec.SecretTypeLabel], fmt.Sprintf("a value of gitops%s %q", r.kind.typeName(), secret.Path))
	}
	planned.setSecretState(secret.Rendered(), nil)
	planned.setText(idAttribute, secret.Namespace+"/"+secret.Path)
	if !known {
		planned.setUnknown(renderedAttribute)
	}
	if !planned["name"].IsKnown() || !planned["control_namespace"].IsKnown() || !planned["engine"].IsKnown() || slices.Contains(r.unknown, "engine") {
		planned.setUnknown(idAttribute)
	}
	resp.Plan.Raw = planned.object(req.Plan.Raw.Type())
}

func (r *secretResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer identify(resp.Identity, &resp.State)
	r.apply(ctx, req.Config, req.Plan, nil, standalone.Memory{}, outcome{&resp.State, resp.Private, &resp.Diagnostics})
}

func (r *secretResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer identify(resp.Identity, &resp.State)
	memory := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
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
	r.withHome(ctx, "destroy", secret, &resp.Diagnostics, func(client *cluster.Client) error {
		if err := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics).Companion.Delete(ctx, client, secret.Owner); err != nil {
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
