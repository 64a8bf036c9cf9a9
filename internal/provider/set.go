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
	"k8s.io/apimachinery/pkg/util/intstr"

	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// setKind is gitops_application_set.
type setKind struct{}

func (setKind) typeName() string { return "_application_set" }

func (setKind) manifestKind() kubeschema.GroupKind { return spec.SetKind }

func (setKind) description() string {
	return "An application set: one application for each row of some generators. " +
		"State it with `name`, `generators` and `template`, or as an Argo CD `manifest`."
}

func (setKind) attributes() attributeMap {
	attributes := setAttributes()
	attributes["name"] = optionalText(
		"The set's name. It is unique, among applications too, within `control_namespace`. "+
			"Under `direct` a change keeps every object; under a controller it is refused.",
		check{"name", spec.ValidateName}, exactlyOneOf("manifest"), alsoRequires("generators"))
	attributes["manifest"] = optionalText(
		"An Argo CD ApplicationSet in YAML or JSON, in place of `name`, `generators`, `template` and `rolling_sync`.",
		check{"manifest", func(text string) error { _, _, err := setFromManifest(text); return err }})
	attributes["preserve_resources_on_deletion"] = schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Leave an application's objects in the cluster when the application, or the set, goes. " +
			"Default: `false`, or a manifest's own field.",
	}
	return attributes
}

// setAttributes are the arguments that state a set, beside its name.
func setAttributes() attributeMap {
	notWithManifest := siblings("manifest")
	template := applicationAttributes()
	template["name"] = requiredText("The application's name.")
	template["labels"] = optionalTextMap("Its labels, which `rolling_sync` selects by.")
	template["annotations"] = optionalTextMap("Its annotations.")
	return attributeMap{
		"generators": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "A list of Argo CD's generators, with their keys in snake_case: `list`, `clusters`, " +
				"`git`, `matrix`, `merge`, `plugin`, and `pull_request` and `scm_provider` for GitHub, GitLab and Gitea. " +
				"Your own keys, as in list elements, stay as they are.",
			Validators: []validator.Dynamic{
				dynamicvalidator.ConflictsWith(notWithManifest...),
				dynamicvalidator.AlsoRequires(siblings("template")...),
			},
		},
		"template": optionalObject(
			"The application for each row. Every string is a Go template, and a missing key is an error.",
			template, alsoRequires("generators")),
		"rolling_sync": optionalObjects(
			"Steps. Each starts when the one before is ready, and a failed one stops the rest. "+
				"An application in no step is not synced.", attributeMap{
				"match_labels": optionalTextMap("Labels that the step's applications have."),
				"match_expressions": optionalObjects("Conditions on their labels.", attributeMap{
					"key":      requiredText("The label."),
					"operator": requiredText("`In` or `NotIn`.", stringvalidator.OneOf("In", "NotIn")),
					"values": schema.ListAttribute{
						Required: true, ElementType: types.StringType, MarkdownDescription: "The values.",
					},
				}),
				"max_update": optionalText("How many at once, as a number or as in `25%`. `0` halts here. Default: all."),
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
