package provider

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

type providerModel struct {
	installationModel
	Kubernetes      connectionModel        `tfsdk:"kubernetes"`
	Clusters        map[string]memberModel `tfsdk:"clusters"`
	SourceOverrides []overrideModel        `tfsdk:"source_overrides"`
	Repositories    []repositoryModel      `tfsdk:"repositories"`
	CacheDir        string                 `tfsdk:"cache_dir"`
	ShowCRDSchemas  bool                   `tfsdk:"show_crd_schemas"`
	CompactRendered bool                   `tfsdk:"compact_rendered"`
	ProgressFile    string                 `tfsdk:"progress_file"`
	DryRun          string                 `tfsdk:"dry_run"`
	IgnoreWarnings  []string               `tfsdk:"ignore_warnings"`
	Engine          string                 `tfsdk:"engine"`
	HelmVersion     string                 `tfsdk:"helm_version"`

	AllowClusterChange *bool `tfsdk:"allow_cluster_change"`
}

const clusterChangeVariable = "GITOPS_ALLOW_CLUSTER_CHANGE"

// allowsClusterChange reads the attribute, or else its variable.
func (m providerModel) allowsClusterChange(getenv func(string) string) (bool, error) {
	if m.AllowClusterChange != nil {
		return *m.AllowClusterChange, nil
	}
	text := getenv(clusterChangeVariable)
	isAllowed, err := strconv.ParseBool(cmp.Or(text, "false"))
	if err != nil {
		return false, hint.With(fmt.Errorf("%s is %q", clusterChangeVariable, text), "Set it to true or false.")
	}
	return isAllowed, nil
}

func providerSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Plans the rendered Kubernetes objects of GitOps applications, " +
			"applies what was reviewed, and shows drift as a change.",
		Attributes: map[string]schema.Attribute{
			"kubernetes": schema.SingleNestedAttribute{
				Optional: true,
				MarkdownDescription: "The home cluster, which manifests call `in-cluster` or " +
					"`https://kubernetes.default.svc`. An attribute beats its variable. " +
					"`KUBECONFIG`, `~/.kube/config` and a pod's service account are used only if you name them.",
				Attributes: connectionAttributes(func(variable string) string { return " Variable: `" + variable + "`." }),
			},
			"clusters": schema.MapNestedAttribute{
				Optional: true,
				MarkdownDescription: "More destinations, by name. The `KUBE_*` variables do not apply to them. " +
					"An entry named `in-cluster` takes only `labels` and `annotations`, for the home cluster.",
				NestedObject: schema.NestedAttributeObject{Attributes: memberAttributes()},
				Validators:   []validator.Map{mapvalidator.KeysAre(stringvalidator.LengthAtLeast(1))},
			},
			"allow_cluster_change": optionalFlag(
				"Accept a connection that reaches another cluster than the one in state. The resources are then planned " +
					"as new there, and nothing is deleted on the first. A cluster that is made anew at the same address, " +
					"or in the same apply, needs no such consent. Default: `false`. Variable: `" + clusterChangeVariable + "`."),
			"source_overrides": schema.ListNestedAttribute{
				Optional: true,
				MarkdownDescription: "Redirects of repositories, at every depth of every tree. " +
					"The first that matches counts. `revision` and `path` are for previews: the plan warns, " +
					"and the apply refuses.",
				NestedObject: schema.NestedAttributeObject{Attributes: overrideAttributes()},
			},
			"repositories": schema.ListNestedAttribute{
				Optional: true,
				MarkdownDescription: "Credentials for git repositories, Helm repositories, " +
					"OCI registries and the forges that generators ask. " +
					"The entries whose `url` is a prefix of a repository's are tried from the longest, then Helm sources, " +
					"and then your own git, SSH, Helm and Docker configuration. " +
					"An entry with no login also lets sources name files below its `url`, at any address.",
				NestedObject: schema.NestedAttributeObject{Attributes: repositoryAttributes()},
			},
			"argocd_settings": argoCDSettingsAttribute(),
			"plugins":         pluginsAttribute(),
			"plugin_rows":     pluginRowsAttribute(),
			"cache_dir": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "Where fetched repositories and charts are kept. " +
					"Runs may share it, and it may be deleted between runs. " +
					"Default: `terraform-provider-gitops` in the user's cache directory.",
			},
			"progress_file": optionalText(
				"A file to which applies and destroys add their progress, line by line, " +
					"such as `/dev/tty` or one that a pipeline follows. Default: only Terraform's log, at the level `INFO`."),
			"engine": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.OneOf(spec.EngineNames...)},
				MarkdownDescription: "The `engine` of resources that name none: `direct`, `argocd` or `flux`. " +
					"Default: `direct`.",
			},
			"helm_version": optionalText(
				"The `helm_version` of resources and data sources that name none: `v3` or `v4`. "+
					"Default: `v3` for what `direct` applies, and `v4` for what Argo CD or Flux will render.",
				stringvalidator.OneOf(spec.HelmVersionNames...)),
			"dry_run": optionalText(
				"What a plan makes of an object that the API server refuses in a dry run: `warn`, the default; `error`; "+
					"or `off`, which sends none. Without the right to write an object, it is not checked.",
				stringvalidator.OneOf("warn", "error", "off")),
			"ignore_warnings": optionalTexts(
				"Warnings to leave out, by the [code](guides/troubleshooting.md#warnings) that each prints in square brackets, "+
					"such as `repeated-key`. A warning that can be about deletion or a secret cannot be ignored.",
				ignorableCheck),
			"compact_rendered": optionalFlag(
				"Have a refresh put `sha256:` digests in the place of the entries of `rendered` that do not change. " +
					"Objects that change are still shown in full. It is for trees of thousands of objects. Default: `false`."),
			"show_crd_schemas": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Show the schemas of CRDs in `rendered`, in place of their digests. Default: `false`.",
			},
		},
	}
}

type repositoryModel struct {
	URL           string          `tfsdk:"url"`
	Username      string          `tfsdk:"username"`
	Password      string          `tfsdk:"password"`
	SSHPrivateKey string          `tfsdk:"ssh_private_key"`
	KnownHosts    string          `tfsdk:"known_hosts"`
	CACertificate string          `tfsdk:"ca_certificate"`
	Insecure      bool            `tfsdk:"insecure"`
	PlainHTTP     bool            `tfsdk:"plain_http"`
	GitHubApp     *githubAppModel `tfsdk:"github_app"`
}

type githubAppModel struct {
	ID             string `tfsdk:"id"`
	InstallationID string `tfsdk:"installation_id"`
	PrivateKey     string `tfsdk:"private_key"`
	APIURL         string `tfsdk:"api_url"`
}

func (m repositoryModel) credential() source.Credential {
	return source.Credential{
		URL: m.URL, Username: m.Username, Password: m.Password,
		SSHPrivateKey: m.SSHPrivateKey, KnownHosts: m.KnownHosts, CACertificate: m.CACertificate, Insecure: m.Insecure,
		PlainHTTP: m.PlainHTTP, GitHubApp: (*source.GitHubApp)(m.GitHubApp),
	}
}

func repositoryAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"url": schema.StringAttribute{
			Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
			MarkdownDescription: "A repository's URL, or a prefix of it that ends at a `/`. " +
				"Scheme, host and port must match, so HTTPS and SSH each need an entry.",
		},
		"username": schema.StringAttribute{
			Optional: true, MarkdownDescription: "The user for HTTPS. Default: `x-access-token`, if there is a password.",
		},
		"password": schema.StringAttribute{
			Optional: true, Sensitive: true, MarkdownDescription: "The password or token for HTTPS.",
		},
		"ssh_private_key": schema.StringAttribute{
			Optional: true, Sensitive: true, MarkdownDescription: "A private key for SSH, without a passphrase.",
		},
		"known_hosts": schema.StringAttribute{
			Optional: true, MarkdownDescription: "The SSH host keys to accept, as in a `known_hosts` file. Default: your own.",
		},
		"ca_certificate": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "The PEM certificate of the authority to trust for HTTPS. Default: the system's.",
		},
		"insecure": schema.BoolAttribute{
			Optional: true, MarkdownDescription: "Do not check the server's certificate or host key. Default: `false`.",
		},
		"plain_http": optionalFlag("Reach an OCI registry without TLS. Default: `false`."),
		"github_app": optionalObject("A GitHub App, whose installation token serves git over HTTPS and the generators.",
			attributeMap{
				"id": requiredText("The App's number or client ID."),
				"installation_id": optionalText(
					"The installation's number. Default: the installation for the repository's owner."),
				"private_key": schema.StringAttribute{
					Required: true, Sensitive: true, MarkdownDescription: "The App's key, in PEM.",
				},
				"api_url": optionalText("The URL of GitHub's API. Default: the API of the repository's host."),
			}),
	}
}

type overrideModel struct {
	RepoURL         string   `tfsdk:"repo_url"`
	TargetRevisions []string `tfsdk:"target_revisions"`
	URL             string   `tfsdk:"url"`
	Revision        string   `tfsdk:"revision"`
	Path            string   `tfsdk:"path"`
	AllowApply      bool     `tfsdk:"allow_apply"`
}

func overrideAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"repo_url":         requiredText("The repository, in any of its spellings.", stringvalidator.LengthAtLeast(1)),
		"target_revisions": optionalTexts("Redirect only the sources at these revisions. Default: all."),
		"url": optionalText("A mirror to read in its place.",
			stringvalidator.AtLeastOneOf(siblings("revision", "path")...)),
		"revision": optionalText(
			"A revision to read in place of each source's own, such as a pull request's branch."),
		"path": optionalText("A directory, such as a checkout, to read in its place.",
			conflictsWith("url", "revision")),
		"allow_apply": optionalFlag("Let a preview be applied. Default: `false`."),
	}
}
