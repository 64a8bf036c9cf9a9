package provider

import (
	"cmp"
	"errors"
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
		MarkdownDescription: "Deploys Helm charts, kustomizations and plain manifests to Kubernetes. The plan " +
			"shows the rendered objects and their drift, and the apply deploys what was reviewed.",
		Attributes: map[string]schema.Attribute{
			"kubernetes": schema.SingleNestedAttribute{
				Optional: true,
				MarkdownDescription: "The connection to the home cluster, which is the default destination and " +
					"stores the list of what each resource has applied. Argo CD manifests call this cluster " +
					"`in-cluster` or `https://kubernetes.default.svc`. Each attribute overrides its environment " +
					"variable. The provider does not fall back to `KUBECONFIG`, `~/.kube/config` or a pod's " +
					"service account: name the one that you want.",
				Attributes: connectionAttributes(func(variable string) string {
					return " Environment variable: `" + variable + "`."
				}),
			},
			"clusters": schema.MapNestedAttribute{
				Optional: true,
				MarkdownDescription: "Connections to more clusters to deploy to, by name. The `KUBE_*` environment " +
					"variables do not apply to these connections. An entry named `in-cluster` takes only `labels` " +
					"and `annotations`, and gives them to the cluster of the `kubernetes` connection.",
				NestedObject: schema.NestedAttributeObject{Attributes: memberAttributes()},
				Validators:   []validator.Map{mapvalidator.KeysAre(stringvalidator.LengthAtLeast(1))},
			},
			"allow_cluster_change": optionalFlag(
				"Accept a connection that reaches another cluster than the one in state. The resources are then " +
					"planned as new in that cluster, and nothing is deleted from the old cluster. You do not need " +
					"this for a cluster that is re-created at the same address, or in the same apply. Default: " +
					"`false`. Environment variable: `" + clusterChangeVariable + "`."),
			"source_overrides": schema.ListNestedAttribute{
				Optional: true,
				MarkdownDescription: "Read a repository from another URL, revision or directory, in every source " +
					"that names it, nested applications included. The first entry that matches is used. An entry " +
					"with `revision` or `path` makes the plan a preview: the plan warns, and the apply is refused " +
					"unless the entry has `allow_apply`.",
				NestedObject: schema.NestedAttributeObject{Attributes: overrideAttributes()},
			},
			"repositories": schema.ListNestedAttribute{
				Optional: true,
				MarkdownDescription: "Logins for git repositories, Helm repositories, OCI registries, and the APIs " +
					"of GitHub, GitLab and Gitea that generators ask. The provider tries the entries whose `url` " +
					"is a prefix of the repository's URL, longest first. It then tries `gitops_helm_source` " +
					"resources, and then your own git, SSH, Helm and Docker configuration. An entry without a " +
					"login also lets sources read files by URL below its `url`, even from a private address.",
				NestedObject: schema.NestedAttributeObject{Attributes: repositoryAttributes()},
			},
			"argocd_settings": argoCDSettingsAttribute(),
			"plugins":         pluginsAttribute(),
			"plugin_rows":     pluginRowsAttribute(),
			"cache_dir": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The directory in which fetched repositories and charts are kept. Runs may " +
					"share the directory, and you may delete it between runs. Default: `terraform-provider-gitops` " +
					"in the user's cache directory.",
			},
			"progress_file": optionalText(
				"A file to which applies and destroys append their progress, line by line. Use `/dev/tty` to see " +
					"progress in a terminal. Default: progress goes only to Terraform's log, at the level `INFO`."),
			"engine": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.OneOf(spec.EngineNames...)},
				MarkdownDescription: "What applies the objects of resources that set no `engine`: `direct` for the " +
					"provider itself, `argocd` or `flux`. Default: `direct`.",
			},
			"helm_version": optionalText(
				"The version of Helm that renders charts, `v3` or `v4`, for resources and data sources that set no "+
					"`helm_version`. Default: `v3` under the `direct` engine, and `v4` for charts that Argo CD or "+
					"Flux will render.",
				stringvalidator.OneOf(spec.HelmVersionNames...)),
			"dry_run": optionalText(
				"A plan sends each changed object to the API server as a dry run. With `warn`, the default, a "+
					"refusal is a warning. With `error`, a refusal fails the plan. With `off`, the plan sends no "+
					"dry runs. An object is not checked if the credentials may not write it.",
				stringvalidator.OneOf("warn", "error", "off")),
			"ignore_warnings": optionalTexts(
				"The warnings to hide, by the [code](guides/troubleshooting.md#warnings) that each prints in "+
					"square brackets, such as `repeated-key`. You cannot hide a warning that can be about deletion "+
					"or a secret.",
				ignorableCheck),
			"compact_rendered": optionalFlag(
				"Keep state and saved plans small, for resources with thousands of objects. A refresh then " +
					"replaces each unchanged entry of `rendered` by a `sha256:` digest. Objects that change are " +
					"still shown in full. Default: `false`."),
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
			MarkdownDescription: "The URL of the repository that this login is for, or a prefix of the URL that " +
				"ends at a `/`. The scheme, host and port must match, so HTTPS and SSH each need an entry.",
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
			Optional: true,
			MarkdownDescription: "The SSH host keys to accept, in the format of a `known_hosts` file. Default: " +
				"your own `known_hosts`.",
		},
		"ca_certificate": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "The PEM certificate of the authority to trust for HTTPS. Default: the system's.",
		},
		"insecure": schema.BoolAttribute{
			Optional: true, MarkdownDescription: "Do not check the server's certificate or host key. Default: `false`.",
		},
		"plain_http": optionalFlag("Connect to an OCI registry without TLS. Default: `false`."),
		"github_app": optionalObject(
			"Log in as a GitHub App. The App's installation token is used for git over HTTPS, and by a set's "+
				"generators.",
			attributeMap{
				"id": requiredText("The GitHub App's numeric ID or client ID."),
				"installation_id": optionalText(
					"The ID of the App's installation. Default: the installation for the repository's owner."),
				"private_key": schema.StringAttribute{
					Required: true, Sensitive: true, MarkdownDescription: "The GitHub App's private key, in PEM.",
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

// notEmptyInOverride keeps a variable that CI has left empty from planning the default branch as a pull request.
var notEmptyInOverride = check{"source override", func(text string) error {
	if text != "" {
		return nil
	}
	return hint.With(errors.New("the value is empty, so the entry would not redirect as it says"),
		"Give a value, or leave the entry out of source_overrides.")
}}

func overrideAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"repo_url": requiredText(
			"The URL of the repository to redirect. Other spellings of the same repository's URL match too.",
			stringvalidator.LengthAtLeast(1)),
		"target_revisions": optionalTexts(
			"Redirect only the sources whose `target_revision` is in this list. Default: all sources of the " +
				"repository."),
		"url": optionalText("The URL of a mirror to read in place of the repository.",
			atLeastOneOf("revision", "path"), notEmptyInOverride),
		"revision": optionalText(
			"A revision to read in place of each source's `target_revision`, such as a pull request's branch.",
			notEmptyInOverride),
		"path": optionalText("A local directory, such as a checkout, to read in place of the repository.",
			conflictsWith("url", "revision"), notEmptyInOverride),
		"allow_apply": optionalFlag(
			"Allow an apply although this entry sets `revision` or `path`. Default: `false`."),
	}
}
