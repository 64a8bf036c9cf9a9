package provider

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// installationModel is the provider's attributes that say how Argo CD is set up.
type installationModel struct {
	ArgoCDSettings string                 `tfsdk:"argocd_settings"`
	Plugins        map[string]pluginModel `tfsdk:"plugins"`
	PluginRows     map[string]string      `tfsdk:"plugin_rows"`
}

type pluginModel struct {
	Command  []string          `tfsdk:"command"`
	Init     []string          `tfsdk:"init"`
	Env      map[string]string `tfsdk:"env"`
	Discover string            `tfsdk:"discover"`
}

var installationAttributes = []string{"argocd_settings", "plugins", "plugin_rows"}

func argoCDSettingsAttribute() schema.Attribute {
	return optionalText(
		"[Argo CD's settings](guides/argocd-compatibility.md#argo-cds-settings), as the YAML of the ConfigMap " +
			"`argocd-cm`. Default: the cluster's own ConfigMap under the `argocd` engine, and otherwise no " +
			"settings.")
}

func pluginsAttribute() schema.Attribute {
	return schema.MapNestedAttribute{
		Optional: true,
		MarkdownDescription: "[Config management plugins](guides/argocd-compatibility.md#plugins), which are " +
			"programs that print a source's manifests. Each key is the name by which sources ask for the plugin. A " +
			"plugin runs during the plan, and so also on the files of a pull request. Rendering runs no other " +
			"program of yours.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"command": schema.ListAttribute{
				Required: true, ElementType: types.StringType,
				Validators:          []validator.List{listvalidator.SizeAtLeast(1), listvalidator.NoNullValues()},
				MarkdownDescription: "The program that prints the manifests, and its arguments.",
			},
			"init": optionalTexts("A program to run before `command`, and its arguments."),
			"env": schema.MapAttribute{
				Optional: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "Environment variables for `init` and `command`. Apart from these, the " +
					"programs get only Argo CD's variables, `PATH`, and an empty `HOME` and `TMPDIR`.",
			},
			"discover": optionalText(
				"A glob, such as `helmfile.yaml`. The plugin also renders each source that has a matching file and " +
					"names neither a plugin nor another tool."),
		}},
	}
}

func pluginRowsAttribute() schema.Attribute {
	return optionalTextMap(
		"The rows that each `plugin` generator of a set returns, as a YAML list. Each key is the name of a " +
			"generator's ConfigMap. Only `gitops_render` uses these rows, because it has no cluster to ask.")
}

func (m installationModel) installation() (installation plan.Installation, err error) {
	var errs []error
	if m.ArgoCDSettings != "" {
		settings, err := argocm.Parse("argocd_settings", []byte(m.ArgoCDSettings))
		installation.Settings = &settings
		errs = append(errs, err)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Plugins)) {
		given := m.Plugins[name]
		program := plugin.Program{
			Name: name, Command: given.Command, Init: given.Init, Env: given.Env, Discover: given.Discover,
		}
		installation.Plugins = append(installation.Plugins, program)
		errs = append(errs, program.Validate())
	}
	installation.PluginRows = map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(m.PluginRows)) {
		installation.PluginRows[name], err = appset.ParsePluginRows("plugin_rows."+name, []byte(m.PluginRows[name]))
		errs = append(errs, err)
	}
	return installation, errors.Join(errs...)
}

// isInstallationAttribute reports whether an attribute of the provider is one of installationModel.
func isInstallationAttribute(name string) bool { return slices.Contains(installationAttributes, name) }
