package provider

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

const controlNamespaceDefaults = "Default: `gitops-system` under the `direct` engine, `argocd` under `argocd`, and " +
	"`flux-system` under `flux`."

// renderingAttributes are the arguments, beside its root, that shape a tree.
func renderingAttributes() attributeMap {
	return attributeMap{
		"control_namespace": optionalText(
			"The namespace for the record, a Secret that lists what was applied, and for the Argo CD Application "+
				"or the Flux objects that the provider creates. The provider creates the namespace if it is "+
				"missing, and never deletes it. "+
				controlNamespaceDefaults+" Under `argocd`, the namespace of an Argo CD `manifest` overrides that "+
				"default.",
			check{"namespace", spec.ValidateNamespace}),
		"nested": optionalText(
			"What to do with Argo CD Applications and ApplicationSets that the sources render. With `expand`, the "+
				"default, their sources are rendered and applied too, and the `direct` engine does not create the "+
				"Applications themselves. With `opaque`, they are applied as ordinary objects. Objects that were "+
				"applied for them earlier stay in the cluster, and Terraform stops managing them. The `flux` "+
				"engine always treats them as opaque. If you set `expand` explicitly, or use the `flux` engine, "+
				"the provider also shows and waits for what nested Flux Kustomizations and HelmReleases apply.",
			stringvalidator.OneOf(string(tree.Expanded), string(tree.Opaque))),
		"exclude_applications": optionalTexts(
			"The names, as globs, of nested or generated applications and sets to leave out. Objects that were "+
				"applied for them earlier stay in the cluster, and Terraform stops managing them.",
			check{"glob", func(pattern string) error { _, err := path.Match(pattern, ""); return err }}),
		"kube_version": optionalText(
			"The Kubernetes version that charts see in `.Capabilities`. Default: the version of the destination "+
				"cluster.",
			check{"Kubernetes version", func(text string) error { _, err := version.ParseGeneric(text); return err }}),
		"helm_version": optionalText(
			"The version of Helm that renders charts: `v3` or `v4`. A change of the version keeps the values that "+
				"charts have generated. Default: the provider's `helm_version`.",
			stringvalidator.OneOf(spec.HelmVersionNames...)),
		"api_versions": optionalTexts(
			"APIs to assume in addition to those of the destination cluster, as `group/version` or " +
				"`group/version/Kind`. List the APIs that another resource installs in the same apply."),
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
			"What applies the objects. `direct` is the provider itself, and needs nothing installed in the "+
				"cluster. `argocd` and `flux` hand the work to a running Argo CD or Flux. A change between "+
				"`direct` and `argocd` keeps every object. Default: the provider's `engine`.",
			stringvalidator.OneOf(spec.EngineNames...)),
		"labels": optionalTextMap(
			"Labels for the Argo CD Application or the Flux objects that the provider creates. The `direct` engine " +
				"creates no such objects."),
		"annotations": optionalTextMap(
			"Annotations for the Argo CD Application or the Flux objects that the provider creates. The `direct` " +
				"engine creates no such objects."),
		"sync_policy": optionalObject(
			"How an apply prunes, undoes drift and retries, and what it may delete. An attribute that you set here "+
				"overrides the same field in every Argo CD manifest, nested applications included.",
			syncPolicyAttributes()),
		"wait": optionalFlag(
			"Wait until the objects are ready. With `false`, the apply skips only the final wait. It still waits " +
				"between sync waves, between the steps of a set, and before Argo CD's `PostSync` hooks. Default: " +
				"`true`."),
		"adopt": optionalFlag(
			"Take over objects that already exist and belong to something else. With the default, `false`, the " +
				"provider refuses such objects. If the sources state only a part of an adopted object, a prune or " +
				"a destroy restores the object's earlier fields and does not delete it."),
		"on_failure": optionalText(
			"What to do when an apply fails. With `rollback`, the default, the provider removes what a failed "+
				"first apply has created, and after a later apply restores the objects of the last successful one. "+
				"With `keep`, it leaves everything in place for you to debug.",
			stringvalidator.OneOf("rollback", "keep")),
		"health_checks": healthChecksAttribute(),
		"timeouts":      timeoutsAttribute(),
		"sensitive_values": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: []validator.String{sensitiveCheck},
			MarkdownDescription: "Sensitive Helm values, in YAML. They override the `helm` values of this " +
				"resource's own sources. Their strings and numbers never show in a plan, wherever a template " +
				"puts them. Terraform stores them in state; `sensitive_values_wo` avoids that.",
		},
		"sensitive_values_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true, Validators: []validator.String{sensitiveCheck},
			MarkdownDescription: "Sensitive Helm values, in YAML, as a write-only value that Terraform stores in " +
				"neither plan nor state. They override `sensitive_values`. The `argocd` engine refuses them.",
		},
		"sensitive_values_wo_version": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Change this number to apply new `sensitive_values_wo`.",
		},
		"sensitive_parameters": schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType,
			Validators: []validator.Map{mapvalidator.KeysAre(parameterNameCheck)},
			MarkdownDescription: "Sensitive Helm values by path, such as `auth.password`. Each value is taken " +
				"literally, as a string, and never shows in a plan. They override all other values of this " +
				"resource's own Helm sources. Terraform stores them in state. If a value is not known until apply, " +
				"the plan still shows the objects that do not depend on it.",
		},
		"rotate_generated": optionalText(
			"Change this text to regenerate all the values that charts generate, such as passwords and " +
				"certificates. The text itself can be anything. Only the `direct` engine acts on it."),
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
	input.Root.ShowsNested = root.Engine.Capabilities().ShowsNested
	if m.Nested != "" {
		input.Root.ShowsNested = m.Nested == string(tree.Expanded)
	}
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
