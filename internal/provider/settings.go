package provider

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

const controlNamespaceDefaults = "Default: `gitops-system`, `argocd` or `flux-system`, by engine."

// renderingAttributes are the arguments, beside its root, that shape a tree.
func renderingAttributes() attributeMap {
	return attributeMap{
		"control_namespace": optionalText(
			"The namespace of the record, the list of what was applied, and of the objects that are handed over. "+
				"It is created if missing, and never deleted. "+
				controlNamespaceDefaults+" Under `argocd` a manifest's own namespace comes first.",
			check{"namespace", spec.ValidateNamespace}),
		"nested": optionalText(
			"`expand`, the default, renders and applies the Applications and ApplicationSets that sources hold; "+
				"`direct` does not write them. `opaque` writes them as ordinary objects, "+
				"and releases what was applied for them. Under `flux` they are always opaque. "+
				"`expand`, if it is set or the engine is `flux`, also shows and awaits what nested objects of Flux apply.",
			stringvalidator.OneOf(string(tree.Expanded), string(tree.Opaque))),
		"exclude_applications": optionalTexts(
			"Globs of the names of nested or generated applications and sets to leave alone. "+
				"What was applied for them is released, never deleted.",
			check{"glob", func(pattern string) error { _, err := path.Match(pattern, ""); return err }}),
		"kube_version": optionalText("The Kubernetes version that charts see. Default: the destination's.",
			check{"Kubernetes version", func(text string) error { _, err := version.ParseGeneric(text); return err }}),
		"helm_version": optionalText(
			"The Helm that renders charts: `v3` or `v4`. A change keeps every generated value. Default: the provider's.",
			stringvalidator.OneOf(spec.HelmVersionNames...)),
		"api_versions": optionalTexts(
			"APIs to add to the destination's, as `group/version` or `group/version/Kind`: " +
				"those that another resource installs in the same apply."),
	}
}

type renderingModel struct {
	ControlNamespace    string   `tfsdk:"control_namespace"`
	Nested              string   `tfsdk:"nested"`
	ExcludeApplications []string `tfsdk:"exclude_applications"`
	KubeVersion         string   `tfsdk:"kube_version"`
	APIVersions         []string `tfsdk:"api_versions"`
	HelmVersion         string   `tfsdk:"helm_version"`
}

func (m renderingModel) input(root tree.Root) plan.Input {
	root.ControlNamespace = m.ControlNamespace
	root.Nesting = tree.Nesting(m.Nested)
	root.Exclude = m.ExcludeApplications
	return plan.Input{
		Root: root.ForEngine(), KubeVersion: m.KubeVersion, APIVersions: m.APIVersions,
		HelmVersion: spec.HelmVersion(m.HelmVersion),
	}
}

// settingsAttributes are the arguments that every resource with a tree has. None has
// a schema default, since only an argument that is set may beat a manifest's own field.
func settingsAttributes() attributeMap {
	attributes := attributeMap{
		"engine": optionalText(
			"Who applies: `direct`, the provider itself, which needs nothing installed in the cluster, "+
				"or a running `argocd` or `flux`. A change between `direct` and `argocd` keeps every object. "+
				"Default: the provider's.",
			stringvalidator.OneOf(spec.EngineNames...)),
		"labels": optionalTextMap(
			"Labels of the objects that are handed to Argo CD or Flux. `direct` has none of those."),
		"annotations": optionalTextMap("Their annotations."),
		"sync_policy": optionalObject(
			"What an apply may do. An attribute that is set beats the field of every manifest in the tree.",
			syncPolicyAttributes()),
		"wait": optionalFlag(
			"Wait until the objects are ready. `false` skips only the last wait: waves, steps and Argo CD's " +
				"`PostSync` hooks still wait. Default: `true`."),
		"adopt": optionalFlag(
			"Take over objects that exist already and belong to something else. Default: `false`, which refuses them. " +
				"An object of which the source states only a part is never deleted: prune and destroy give it back."),
		"on_failure": optionalText(
			"`rollback`, the default, removes what a failed first apply has made, "+
				"and restores the last good render after a later one. `keep` leaves it all, to debug.",
			stringvalidator.OneOf("rollback", "keep")),
		"health_checks": healthChecksAttribute(),
		"timeouts":      timeoutsAttribute(),
		"sensitive_values": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: []validator.String{sensitiveCheck},
			MarkdownDescription: "Helm values in YAML, laid over all others of the resource's own Helm sources. " +
				"They are kept in state, and their strings and numbers are never shown, wherever a template puts them.",
		},
		"sensitive_values_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true, Validators: []validator.String{sensitiveCheck},
			MarkdownDescription: "The same, in neither plan nor state. They lie over `sensitive_values`. Not under `argocd`.",
		},
		"sensitive_values_wo_version": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Change this to send new `sensitive_values_wo`.",
		},
		"sensitive_parameters": schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType,
			Validators: []validator.Map{mapvalidator.KeysAre(parameterNameCheck)},
			MarkdownDescription: "Helm values by path, as `helm.string_parameters`, but never shown, and taken literally. " +
				"They are kept in state, and beat all other values of the resource's own Helm sources. " +
				"One that is not known until apply hides only the objects that depend on it.",
		},
		"rotate_generated": optionalText(
			"Any text. A change of it makes anew all the values that charts generate, " +
				"such as passwords and certificates. Only under `direct`."),
	}
	maps.Copy(attributes, renderingAttributes())
	return attributes
}

var sensitiveCheck = check{"sensitive values", func(text string) error { _, err := parseSensitive(text); return err }}

var parameterNameCheck = check{"parameter name", func(name string) error { return helm.Values{}.SetText(name, "") }}

// parseSensitive returns nil for no values. Its errors repeat nothing of the text.
func parseSensitive(text string) (map[string]any, error) {
	value, err := object.Document{Text: object.Text([]byte(text)), Origin: object.Origin{File: "values", Line: 1}}.Value()
	values, isMap := value.(map[string]any)
	if err == nil && !isMap && value != nil {
		err = hint.With(errors.New("the values are not a mapping"), "Write them as yamlencode({ … }).")
	}
	if len(values) == 0 {
		return nil, err
	}
	return values, err
}

type settingsModel struct {
	renderingModel
	Engine       string             `tfsdk:"engine"`
	Labels       map[string]string  `tfsdk:"labels"`
	Annotations  map[string]string  `tfsdk:"annotations"`
	SyncPolicy   syncPolicyModel    `tfsdk:"sync_policy"`
	Wait         *bool              `tfsdk:"wait"`
	Adopt        bool               `tfsdk:"adopt"`
	OnFailure    string             `tfsdk:"on_failure"`
	HealthChecks []healthCheckModel `tfsdk:"health_checks"`

	SensitiveValues  string `tfsdk:"sensitive_values"`
	WriteOnly        string `tfsdk:"sensitive_values_wo"`
	WriteOnlyVersion int64  `tfsdk:"sensitive_values_wo_version"`
	RotateGenerated  string `tfsdk:"rotate_generated"`

	SensitiveParameters map[string]string `tfsdk:"sensitive_parameters"`
}

func (m settingsModel) config(root tree.Root, defaultEngine string) lifecycle.Config {
	root.Engine = spec.EngineNamed(cmp.Or(m.Engine, defaultEngine))
	if root.Engine.Delegates() {
		root.Labels = m.Labels
		root.Annotations = m.Annotations
	}
	root.Policy = m.SyncPolicy.spec()
	input := m.input(root)
	input.Root.ShowsNested = m.Nested == string(tree.Expanded) || m.Nested == "" && root.Engine == spec.Flux
	input.Rotation = m.RotateGenerated
	input.Sensitive = m.sensitive()
	return lifecycle.Config{
		Input:         input,
		Wait:          m.Wait == nil || *m.Wait,
		Adopt:         m.Adopt,
		KeepFailed:    m.OnFailure == "keep",
		BootstrapOnly: m.SyncPolicy.BootstrapOnly,
		HealthChecks:  convert(m.HealthChecks, healthCheckModel.spec),
	}
}

func (m settingsModel) sensitive() hidden.Sensitive {
	// The schema has checked both texts.
	values, _ := parseSensitive(m.SensitiveValues)
	writeOnly, _ := parseSensitive(m.WriteOnly)
	return hidden.Sensitive{
		Values: values, Parameters: m.SensitiveParameters, WriteOnly: writeOnly,
		WriteOnlyShape: hidden.Shape(writeOnly), WriteOnlyVersion: strconv.FormatInt(m.WriteOnlyVersion, 10),
	}
}
