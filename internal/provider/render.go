package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// renderDataSource is gitops_render.
type renderDataSource struct{ *configured }

var _ datasource.DataSourceWithConfigure = (*renderDataSource)(nil)

func (d *renderDataSource) Metadata(
	_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = req.ProviderTypeName + "_render"
}

func (d *renderDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	arguments := applicationAttributes(check{"namespace", spec.ValidateNamespace})
	maps.Copy(arguments, setAttributes())
	maps.Copy(arguments, renderingAttributes())
	arguments["name"] = optionalText("The name of the application, with `sources`, or of the set, with `generators`.",
		check{"name", spec.ValidateName}, exactlyOneOf("manifest"))
	arguments["manifest"] = optionalText("An Argo CD Application or ApplicationSet in YAML or JSON.",
		exactlyOneOf("sources", "generators"), conflictsWith("project", "destination"))
	arguments["sync_policy"] = optionalObject("The part of an application's `sync_policy` that affects rendering.",
		attributeMap{"allow_empty": syncPolicyAttributes()["allow_empty"]})
	texts := func(description string) schema.ListAttribute {
		return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Renders an application or a set, with its nested applications, without a cluster. " +
			"Charts see the Kubernetes version and the APIs that `kube_version` and `api_versions` give. A kind " +
			"that the provider does not know is taken to be namespaced. Argo CD's cluster Secrets are read only if " +
			"the data source depends on a `gitops_cluster`.",
		Attributes: map[string]schema.Attribute{
			renderedAttribute: schema.MapAttribute{
				Computed: true, ElementType: types.StringType, MarkdownDescription: renderedDescription,
			},
			revisionsAttribute: schema.MapAttribute{
				Computed: true, ElementType: types.StringType, MarkdownDescription: revisionsDescription,
			},
			"applications": texts(
				"The path of each rendered application, such as `root/child`. Parents come before their children."),
			"conflicts": texts(
				"One sentence for each application or object that is defined twice. A resource would refuse such a " +
					"conflict. Here, both definitions are in `rendered`."),
		},
	}
	for name, argument := range arguments {
		resp.Schema.Attributes[name] = argument
	}
}

func (d *renderDataSource) Configure(
	_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse,
) {
	d.configured, _ = req.ProviderData.(*configured)
}

func (d *renderDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	defer addWayOut(&resp.Diagnostics, pastPlan)
	diags := &resp.Diagnostics
	config := attributesOf(req.Config.Raw)
	for _, needed := range append([]string{"source_overrides", "clusters", "helm_version"}, installationAttributes...) {
		if slices.Contains(d.unknown, needed) {
			diags.AddError("Cannot render yet", "The provider's attribute "+needed+" is not known until apply. "+
				"Add what it comes from to this data source's depends_on.")
			return
		}
	}
	var kind resourceKind = applicationKind{}
	_, notASet := spec.OnlyManifest(config.text("manifest"), spec.SetKind)
	if notASet == nil || !config["generators"].IsNull() {
		kind = setKind{}
	}
	root, err := kind.root(req.Config.Raw)
	if err != nil {
		addError(diags, "Invalid application", err)
		return
	}
	if allowEmpty, isSet := plain(attributesOf(config["sync_policy"])["allow_empty"]).(bool); isSet {
		root.Policy.AllowEmpty = &allowEmpty
	}
	input := decode[renderingModel](req.Config.Raw).input(root)
	input.Offline = true
	input.Root.ExpandsFlux = config.text("nested") != string(tree.Opaque)
	ofEngine := spec.EngineNamed(d.defaultEngine).Capabilities().HelmVersion
	input.HelmVersion = cmp.Or(input.HelmVersion, spec.HelmVersion(d.defaultHelmVersion), ofEngine)
	rendering, err := d.run.Render(ctx, input, plan.Memory{})
	var rendered map[string]string
	if err == nil {
		rendered, err = plan.Show(rendering.Tree, d.display)
	}
	var messages lifecycle.Messages
	if err != nil {
		messages.FailRender(root.Name(), err)
		d.tell(diags, messages)
		return
	}
	messages.Warn(rendering.Warnings)
	messages.WarnOfIdlePreviews(d.run.IdlePreviews(ctx, func() []*record.Record { return nil }))
	d.tell(diags, messages)
	var paths []string
	for _, node := range rendering.Nodes {
		if node.Set == nil {
			paths = append(paths, node.Path)
		}
	}
	config.setTextMap(renderedAttribute, rendered)
	config.setTextMap(revisionsAttribute, rendering.Revisions)
	config.setTexts("applications", paths)
	config.setTexts("conflicts", convert(rendering.Conflicts, tree.Conflict.String))
	resp.State.Raw = config.object(req.Config.Raw.Type())
}
