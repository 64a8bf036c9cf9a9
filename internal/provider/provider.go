// Package provider translates between Terraform and the rest of the program:
// schemas, state and diagnostics. No other package knows Terraform.
package provider

import (
	"context"
	"os"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/argocd"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/flux"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
)

const typeName = "gitops"

type gitopsProvider struct {
	version string
	decrypt sops.Decrypter
	data    atomic.Pointer[configured]
}

var (
	_ provider.ProviderWithActions            = (*gitopsProvider)(nil)
	_ provider.ProviderWithEphemeralResources = (*gitopsProvider)(nil)
)

// configured is what resources, data sources and actions get from the provider, for one run.
type configured struct {
	run          *plan.Run
	engine       *engine.Engine
	applications lifecycle.Applications
	secrets      lifecycle.Secrets
	objects      *lifecycle.Objects
	patches      *lifecycle.Patches

	defaultEngine string
	display       plan.Display
	progressFile  string
	warnings      warningPolicy
	// defaultHelmVersion is empty unless the provider sets helm_version.
	defaultHelmVersion string
	// unknown names the provider's attributes that have no value before the apply.
	unknown []string
}

func (p *gitopsProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (p *gitopsProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = providerSchema()
}

// Configure contacts nothing, so that a cluster can be created in the same apply.
func (p *gitopsProvider) Configure(
	ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse,
) {
	model := decode[providerModel](req.Config.Raw)
	home, err := model.Kubernetes.connection().WithEnvironment(os.Getenv)
	if err != nil {
		addError(&resp.Diagnostics, "Invalid Kubernetes connection", err)
	}
	allowsClusterChange, err := model.allowsClusterChange(os.Getenv)
	if err != nil {
		addError(&resp.Diagnostics, "Invalid environment variable", err)
	}
	unknown := unknownAttributes(req.Config.Raw)
	installation, err := model.installation()
	// With unknown attributes nothing is rendered, and the apply configures the provider again.
	if err != nil && !slices.ContainsFunc(unknown, isInstallationAttribute) {
		addError(&resp.Diagnostics, "Invalid settings or plugins", err)
	}
	members := map[string]cluster.Member{}
	for name, member := range model.Clusters {
		members[name] = cluster.Member{
			Connection: member.connection(), Labels: member.Labels, Annotations: member.Annotations,
		}
	}
	clusters := cluster.NewFleet(home, members)
	data := &configured{
		run: plan.NewRun(clusters, plan.Options{
			CacheDir:     model.CacheDir,
			Installation: installation,
			Repositories: convert(model.Repositories, repositoryModel.credential),
			Overrides:    convert(model.SourceOverrides, func(m overrideModel) pin.Override { return pin.Override(m) }),
		}),
		defaultEngine: model.Engine,
		display:       plan.Display{CRDSchemas: model.ShowCRDSchemas, Compact: model.CompactRendered},
		progressFile:  model.ProgressFile,
		warnings:      newWarningPolicy(model.IgnoreWarnings, home),
		unknown:       unknown,

		defaultHelmVersion: model.HelmVersion,
	}
	fluxController := flux.New()
	data.engine = engine.New(clusters, controllers(fluxController))
	data.secrets = lifecycle.Secrets{Run: data.run, Fetch: fluxController.Fetch, AllowClusterChange: allowsClusterChange}
	data.objects = &lifecycle.Objects{Run: data.run}
	data.patches = &lifecycle.Patches{Clusters: clusters, AllowClusterChange: allowsClusterChange}
	data.applications = lifecycle.NewApplications(data.run, data.engine, lifecycle.Options{
		Display: data.display, DryRun: lifecycle.DryRun(model.DryRun), Unknown: data.unknown,
		AllowClusterChange: allowsClusterChange,
		Decrypt:            p.decrypt,
		NotesDir:           notesDir(),
	})
	p.data.Store(data)
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData, resp.ActionData = data, data, data, data
}

func (p *gitopsProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &treeResource{kind: applicationKind{}} },
		func() resource.Resource { return &treeResource{kind: setKind{}} },
		func() resource.Resource { return &secretResource{kind: clusterKind{}} },
		func() resource.Resource { return &secretResource{kind: helmSourceKind{}} },
		func() resource.Resource { return &patchResource{} },
	}
}

func (p *gitopsProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return &revisionDataSource{} },
		func() datasource.DataSource { return &renderDataSource{} },
		func() datasource.DataSource { return &objectDataSource{} },
	}
}

func (p *gitopsProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return &objectEphemeral{} }}
}

func (p *gitopsProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{func() action.Action { return &syncAction{} }}
}

// controllers registers the controller of each engine that delegates. gitops_helm_source shares Flux's.
func controllers(fluxController flux.Controller) delegate.Controllers {
	return delegate.Controllers{
		spec.ArgoCD: argocd.New(),
		spec.Flux:   fluxController,
	}
}
