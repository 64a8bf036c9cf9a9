package provider

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/dynamicvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// setKind is gitops_application_set.
type setKind struct{}

func (setKind) typeName() string { return "_application_set" }

func (setKind) manifestKind() kubeschema.GroupKind { return spec.SetKind }

func (setKind) description() string {
	return "Deploys many similar applications from one template. Generators make a list of rows, such as one for " +
		"each cluster or directory, and each row gives one application. Describe the set with `name`, `generators` " +
		"and `template`, or give an Argo CD ApplicationSet as `manifest`."
}

func (setKind) attributes() attributeMap {
	attributes := setAttributes()
	attributes["name"] = optionalText(
		"The set's name, which must be unique among the sets and applications of `control_namespace`. Under the "+
			"`direct` engine, a rename keeps every object. Under `argocd` and `flux`, a rename is refused.",
		check{"name", spec.ValidateName}, exactlyOneOf("manifest"), alsoRequires("generators"))
	attributes["manifest"] = optionalText(
		"An Argo CD ApplicationSet in YAML or JSON, in place of `name`, `generators`, `template` and `rolling_sync`.",
		check{"manifest", func(text string) error { _, _, err := setFromManifest(text); return err }})
	attributes["preserve_resources_on_deletion"] = schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "When an application leaves the set, or the set is destroyed, keep the application's " +
			"objects in the cluster and stop managing them. Default: `false`, or what an Argo CD `manifest` says.",
	}
	return attributes
}

// setAttributes are the arguments that state a set, beside its name.
func setAttributes() attributeMap {
	notWithManifest := siblings("manifest")
	template := applicationAttributes()
	template["name"] = requiredText("The name of each generated application. It must differ for each row.")
	template["labels"] = optionalTextMap(
		"Labels for each generated application. The steps of `rolling_sync` select applications by these labels.")
	template["annotations"] = optionalTextMap("Annotations for each generated application.")
	return attributeMap{
		"generators": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "The generators, which make the rows that fill in `template`. They are Argo CD's " +
				"generators, with their keys in snake_case: `list`, `clusters`, `git`, `matrix`, `merge`, " +
				"`plugin`, and `pull_request` and `scm_provider` for GitHub, GitLab and Gitea. Keys that you " +
				"choose yourself, as in the elements of a `list`, stay as you write them.",
			Validators: []validator.Dynamic{
				dynamicvalidator.ConflictsWith(notWithManifest...),
				dynamicvalidator.AlsoRequires(siblings("template")...),
			},
		},
		"template": optionalObject(
			"The application to create for each row of the generators. Every string is a Go template, and a key "+
				"that the row lacks is an error.",
			template, alsoRequires("generators")),
		"rolling_sync": optionalObjects(
			"Deploys the set's applications in steps. Each step starts when the step before is ready, and a failed "+
				"step stops the rest. An application that matches no step is not applied.", attributeMap{
				"match_labels": optionalTextMap("The step deploys the applications that have all of these labels."),
				"match_expressions": optionalObjects(
					"The step deploys the applications whose labels meet all of these conditions.", attributeMap{
						"key": requiredText("The key of the application's label to test."),
						"operator": requiredText(
							"`In` if the label must have one of the `values`, or `NotIn` if it must not.",
							stringvalidator.OneOf("In", "NotIn")),
						"values": schema.ListAttribute{
							Required: true, ElementType: types.StringType,
							MarkdownDescription: "The values to compare the label with.",
						},
					}),
				"max_update": optionalText(
					"How many of the step's applications to deploy at once, as a number or a percentage such as " +
						"`25%`. `0` halts the rollout before this step. Default: all."),
			}, alsoRequires("generators")),
	}
}

type setModel struct {
	Name        string         `tfsdk:"name"`
	Manifest    string         `tfsdk:"manifest"`
	Template    *templateModel `tfsdk:"template"`
	RollingSync []stepModel    `tfsdk:"rolling_sync"`
}

type templateModel struct {
	applicationSpecModel
	Labels      map[string]string `tfsdk:"labels"`
	Annotations map[string]string `tfsdk:"annotations"`
}

func (m templateModel) manifest() (map[string]any, error) {
	return spec.Template{Application: m.spec(), Labels: m.Labels, Annotations: m.Annotations}.Manifest()
}

type stepModel struct {
	MatchLabels      map[string]string  `tfsdk:"match_labels"`
	MatchExpressions []requirementModel `tfsdk:"match_expressions"`
	MaxUpdate        string             `tfsdk:"max_update"`
}

type requirementModel struct {
	Key      string   `tfsdk:"key"`
	Operator string   `tfsdk:"operator"`
	Values   []string `tfsdk:"values"`
}

func (m requirementModel) spec() spec.Requirement { return spec.Requirement(m) }

func (m stepModel) spec() spec.RolloutStep {
	step := spec.RolloutStep{MatchExpressions: convert(m.MatchExpressions, requirementModel.spec)}
	for _, key := range slices.Sorted(maps.Keys(m.MatchLabels)) {
		hasLabel := spec.Requirement{Key: key, Operator: "In", Values: []string{m.MatchLabels[key]}}
		step.MatchExpressions = append(step.MatchExpressions, hasLabel)
	}
	if m.MaxUpdate != "" {
		step.MaxUpdate = new(intstr.Parse(m.MaxUpdate))
	}
	return step
}

func (setKind) root(raw tftypes.Value) (tree.Root, error) {
	model := decode[setModel](raw)
	set := spec.Set{Name: model.Name}
	var manifest map[string]any
	var err error
	switch {
	case model.Manifest != "":
		set, manifest, err = setFromManifest(model.Manifest)
	case model.Template != nil:
		set, manifest, err = model.set(attributesOf(raw)["generators"])
	default:
		err = errors.New("the set has no template")
	}
	if preserve, isSet := plain(attributesOf(raw)["preserve_resources_on_deletion"]).(bool); isSet {
		set.PreserveResources = preserve
	}
	return tree.Root{Set: &set, Manifest: manifest, Templated: model.Manifest == ""}, err
}

// set builds a manifest from the arguments and reads that, so that a set is checked alike in both of its forms.
func (m setModel) set(generators tftypes.Value) (spec.Set, map[string]any, error) {
	named := spec.Set{Name: m.Name}
	list, isList := plain(generators).([]any)
	if !isList {
		return named, nil, hint.With(errors.New("generators is not a list"), "Write it as [{ list = { elements = […] } }].")
	}
	list, err := spec.GeneratorsFromSnakeCase(list)
	if err != nil {
		return named, nil, err
	}
	if len(m.Template.Sources) == 0 {
		return named, nil, hint.With(errors.New("the template has no sources"), "Give it at least one.")
	}
	template, err := m.Template.manifest()
	if err != nil {
		return named, nil, err
	}
	fields := map[string]any{
		"generators": list, "template": template, "goTemplate": true, "goTemplateOptions": []string{"missingkey=error"},
	}
	if m.RollingSync != nil {
		steps := convert(m.RollingSync, stepModel.spec)
		fields["strategy"] = map[string]any{"type": "RollingSync", "rollingSync": map[string]any{"steps": steps}}
	}
	manifest := map[string]any{"metadata": map[string]any{"name": m.Name}, "spec": fields}
	set, err := spec.SetFromManifest(manifest)
	set.Name = m.Name
	return set, manifest, err
}

func setFromManifest(text string) (spec.Set, map[string]any, error) {
	manifest, err := spec.OnlyManifest(text, spec.SetKind)
	if err != nil {
		return spec.Set{}, nil, err
	}
	set, err := spec.SetFromManifest(manifest.Object)
	return set, manifest.Object, err
}
