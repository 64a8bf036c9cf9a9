package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// secretResource is a resource that is one Secret in Argo CD's format.
type secretResource struct {
	*configured
	identified
	kind secretKind
}

// secretKind is what differs between gitops_cluster and gitops_helm_source.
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
		"engine": optionalText(
			"The engine of the applications that use this resource: `direct`, `argocd` or `flux`. Default: the "+
				"provider's `engine`.",
			stringvalidator.OneOf(spec.EngineNames...)),
		"control_namespace": optionalText(
			"The namespace of this resource's Secret. The provider creates the namespace if it is missing. "+
				controlNamespaceDefaults,
			check{"namespace", spec.ValidateNamespace}),
		idAttribute:    exports[idAttribute],
		driftAttribute: exports[driftAttribute],
		statusAttribute: schema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "`synced` if the cluster has what was applied, and otherwise `drifted`.",
		},
		renderedAttribute: schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "This resource's Secret as canonical JSON, with credentials masked and the other " +
				"data decoded. Under the `flux` engine, any object that Flux needs beside the Secret is here too.",
		},
	}
	maps.Copy(attributes, r.kind.attributes())
	resp.Schema = schema.Schema{MarkdownDescription: r.kind.description(), Attributes: attributes}
}

func (r *secretResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configured, _ = req.ProviderData.(*configured)
}

// secretOf reads a configuration or a state. The provider's engine may have changed since a state was written, so
// the id in a state says where the Secret is.
func (r *secretResource) secretOf(values attributes) standalone.Secret {
	values = maps.Clone(values)
	engine := r.engineOf(values)
	applied, _ := record.SplitID(values.text(idAttribute))
	values.setText("engine", engine.Name())
	values.setText("control_namespace", cmp.Or(applied, values.text("control_namespace"), engine.ControlNamespace()))
	return r.kind.secret(r.run, values)
}

func (r *secretResource) engineOf(values attributes) spec.Engine {
	return spec.EngineNamed(cmp.Or(values.text("engine"), r.defaultEngine))
}

// secretToApply reads a configuration into all that an apply writes.
func (r *secretResource) secretToApply(config attributes) standalone.Secret {
	return standalone.WithControllerLogins(r.secretOf(config), r.engineOf(config))
}

// secret reads what the Secrets of all kinds have in common. prefix starts the Secret's name and its owner mark.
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
