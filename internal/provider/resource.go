package provider

import (
	"cmp"
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// treeResource is a resource that renders a tree and applies it.
type treeResource struct {
	*configured
	identified
	kind resourceKind
}

// resourceKind is what differs between gitops_application and gitops_application_set: how the root is stated.
type resourceKind interface {
	typeName() string
	description() string
	attributes() attributeMap
	// manifestKind is the kind of the root as an Argo CD manifest.
	manifestKind() kubeschema.GroupKind
	// root reads a configuration or a state. Even with an error the root has its name, if that is stated.
	root(raw tftypes.Value) (tree.Root, error)
}

var (
	_ resource.ResourceWithConfigure      = (*treeResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*treeResource)(nil)
	_ resource.ResourceWithValidateConfig = (*treeResource)(nil)
	_ resource.ResourceWithImportState    = (*treeResource)(nil)
)

func (r *treeResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + r.kind.typeName()
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *treeResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := r.kind.attributes()
	maps.Copy(attributes, settingsAttributes())
	maps.Copy(attributes, exportAttributes())
	resp.Schema = schema.Schema{MarkdownDescription: r.kind.description(), Attributes: attributes}
}

func (r *treeResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configured, _ = req.ProviderData.(*configured)
}

// ValidateConfig catches what takes several attributes to see, such as a misspelt key in a generator.
func (r *treeResource) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	config := attributesOf(req.Config.Raw)
	template, isSet := config["template"]
	isTemplatedSet := isSet && !template.IsNull() && !config["generators"].IsNull()
	if isTemplatedSet && config.text("name") != "" && req.Config.Raw.IsFullyKnown() {
		if _, err := r.read(req.Config.Raw); err != nil {
			addError(&resp.Diagnostics, "Invalid application", err)
		}
	}
}

// read reads a configuration or a state. What is unknown counts as not set.
func (r *treeResource) read(raw tftypes.Value) (lifecycle.Config, error) {
	root, err := r.kind.root(raw)
	model := decode[settingsModel](raw)
	var defaultEngine string
	// Terraform validates before it configures the provider.
	if r.configured != nil {
		defaultEngine = r.defaultEngine
		model.HelmVersion = cmp.Or(model.HelmVersion, r.defaultHelmVersion)
	}
	config := model.config(root, defaultEngine)
	if err == nil && attributesOf(raw)["health_checks"].IsFullyKnown() {
		_, err = health.Compile(config.HealthChecks)
	}
	return config, err
}
