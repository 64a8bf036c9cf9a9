package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

const objectAttribute = "object"

var apiVersionCheck = check{"API version", func(text string) error {
	_, err := schema.ParseGroupVersion(text)
	return err
}}

// objectArguments are those of gitops_object, as a data source and as an ephemeral resource.
func objectArguments() attributeMap {
	return attributeMap{
		"api_version": requiredText("The object's `apiVersion`, such as `v1` or `apps/v1`.", apiVersionCheck),
		"kind":        requiredText("The object's kind, such as `Service`."),
		"name":        requiredText("The object's name."),
		"namespace":   optionalText("The object's namespace. Required if the kind is namespaced."),
		"cluster":     clusterAttribute(),
		"wait_for": optionalText(
			"A CEL expression to wait for, such as `has(status.loadBalancer.ingress)`. Default: wait only until "+
				"the object exists.",
			check{"CEL expression", health.ValidateExpression}),
		"timeouts": optionalObject("The time limit for reading the object.", attributeMap{
			"read": optionalText(
				"How long to wait for the object, such as `90s`. Default: `10m` with `wait_for`, and `30s` without.",
				durationCheck),
		}),
	}
}

func clusterAttribute() resourceschema.StringAttribute {
	return optionalText(
		"The cluster that has the object: a key of the provider's `clusters`, or the name of a `gitops_cluster`. " +
			"Default: the cluster of the provider's `kubernetes` connection.")
}

// cluster returns the fleet's name for the cluster that a configuration names.
func (a attributes) cluster() string {
	if name := a.text("cluster"); name != spec.HomeClusterName {
		return name
	}
	return cluster.Home
}

func (a attributes) objectRequest() lifecycle.ObjectRequest {
	// The schema has checked the duration, and none gives zero.
	timeout, _ := time.ParseDuration(attributesOf(a["timeouts"]).text("read"))
	return lifecycle.ObjectRequest{
		Cluster: a.cluster(), Kind: schema.FromAPIVersionAndKind(a.text("api_version"), a.text("kind")),
		Namespace: a.text("namespace"), Name: a.text("name"), WaitFor: a.text("wait_for"), Timeout: timeout,
	}
}

// isConnectionUnknown reports that no cluster can be reached before the apply.
func (c *configured) isConnectionUnknown() bool {
	return lifecycle.LacksConnection(c.unknown)
}

// objectDataSource is the data source gitops_object.
type objectDataSource struct{ *configured }

var _ datasource.DataSourceWithConfigure = (*objectDataSource)(nil)

func (d *objectDataSource) Metadata(
	_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = req.ProviderTypeName + "_object"
}

func (d *objectDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = dataschema.Schema{
		MarkdownDescription: "Waits for an object in the cluster and reads it, such as the Service whose address a " +
			"DNS record needs. If an application in the same configuration creates the object, put that " +
			"application in `depends_on`. Terraform then reads the object during the apply.",
		Attributes: map[string]dataschema.Attribute{
			objectAttribute: dataschema.DynamicAttribute{
				Computed: true,
				MarkdownDescription: "The object, without its `managedFields`. Terraform stores it in state, so a " +
					"Secret's data is left out. To read a Secret's data, use the ephemeral resource " +
					"`gitops_object`.",
			},
		},
	}
	for name, argument := range objectArguments() {
		resp.Schema.Attributes[name] = argument
	}
}

func (d *objectDataSource) Configure(
	_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse,
) {
	d.configured, _ = req.ProviderData.(*configured)
}

func (d *objectDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	config := attributesOf(req.Config.Raw)
	request := config.objectRequest()
	summary := fmt.Sprintf("Cannot read %s", request.ID())
	if d.isConnectionUnknown() {
		resp.Diagnostics.AddError(summary, "The provider's connection is not known until apply. "+
			"Add what it comes from to this data source's depends_on.")
		return
	}
	live, err := d.objects.Read(ctx, request)
	if err != nil {
		addError(&resp.Diagnostics, summary, err)
		return
	}
	lifecycle.WithoutSecretData(live)
	config[objectAttribute] = dynamic(live.Object)
	resp.State.Raw = config.object(req.Config.Raw.Type())
}

// objectEphemeral is the ephemeral resource gitops_object.
type objectEphemeral struct{ *configured }

var _ ephemeral.EphemeralResourceWithConfigure = (*objectEphemeral)(nil)

func (e *objectEphemeral) Metadata(_ context.Context, req ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_object"
}

func (e *objectEphemeral) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = ephemeralschema.Schema{
		MarkdownDescription: "Waits for an object in the cluster and reads it, a Secret's data included, for use " +
			"in another provider or a write-only argument. Terraform stores none of it. If an application in the " +
			"same configuration creates the object, put that application in `depends_on`. `object` is then unknown " +
			"until the apply.",
		Attributes: map[string]ephemeralschema.Attribute{
			objectAttribute: ephemeralschema.DynamicAttribute{
				Computed: true, Sensitive: true,
				MarkdownDescription: "The object, without its `managedFields`. A Secret's `data` is in base64.",
			},
		},
	}
	for name, argument := range objectArguments() {
		resp.Schema.Attributes[name] = argument
	}
}

func (e *objectEphemeral) Configure(
	_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse,
) {
	e.configured, _ = req.ProviderData.(*configured)
}

// Open may answer "unknown". Terraform opens an ephemeral resource in every plan, whatever it depends on.
func (e *objectEphemeral) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	config := attributesOf(req.Config.Raw)
	config.setUnknown(objectAttribute)
	if !e.isConnectionUnknown() {
		request := config.objectRequest()
		live, err := e.objects.ReadUnlessPending(ctx, request)
		if err != nil {
			addError(&resp.Diagnostics, fmt.Sprintf("Cannot read %s", request.ID()), err)
			return
		}
		if live != nil {
			config[objectAttribute] = dynamic(live.Object)
		}
	}
	resp.Result.Raw = config.object(req.Config.Raw.Type())
}
