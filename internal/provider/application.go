package provider

import (
	"cmp"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// applicationKind is gitops_application.
type applicationKind struct{}

func (applicationKind) typeName() string { return "_application" }

func (applicationKind) manifestKind() schema.GroupKind { return spec.ApplicationKind }

func (applicationKind) description() string {
	return "An application: the objects that some sources render, applied to a cluster. " +
		"State it with `name` and `sources`, or as an Argo CD `manifest`."
}

func (applicationKind) attributes() attributeMap {
	attributes := attributeMap{
		"name": optionalText(
			"The application's name. It is unique within `control_namespace`. "+
				"Under `direct` a change keeps every object; under a controller it is refused.",
			check{"name", spec.ValidateName}, exactlyOneOf("manifest"), alsoRequires("sources")),
		"manifest": optionalText(
			"An Argo CD Application in YAML or JSON, in place of `name`, `project`, `destination` and `sources`.",
			check{"manifest", func(text string) error { _, _, err := applicationFromManifest(text); return err }},
			conflictsWith("project", "destination", "sources")),
	}
	maps.Copy(attributes, applicationAttributes(check{"namespace", spec.ValidateNamespace}))
	return attributes
}

// applicationAttributes are the arguments of an application that a set's template has too.
func applicationAttributes(namespaceChecks ...validator.String) attributeMap {
	return attributeMap{
		"project": optionalText(
			"The Argo CD project, which only the `argocd` engine enforces. " +
				"Sources read it as `ARGOCD_APP_PROJECT_NAME`. Default: `default`."),
		"destination": optionalObject("Where the objects go. Default: the home cluster.", attributeMap{
			"namespace": optionalText("The namespace of namespaced objects that name none. Default: `default`.",
				namespaceChecks...),
			"name": optionalText("The cluster, by name. The home cluster is `in-cluster`.", conflictsWith("server")),
			"server": optionalText(
				"The cluster, by the URL of its API server. The home cluster is `https://kubernetes.default.svc`."),
		}),
		"sources": optionalObjects("Where the objects come from. If two sources render one object, the later one wins.",
			sourceAttributes(), listvalidator.SizeAtLeast(1)),
		"ignore_differences": optionalObjects(
			"Fields that are set when their object is created and are the cluster's from then on: "+
				"no plan shows them change, and no apply changes them. If set, this replaces a manifest's list.",
			attributeMap{
				"group":     optionalText("The API group, as a glob. Default: the core group."),
				"kind":      requiredText("The kind, as a glob."),
				"name":      optionalText("The object's name. Default: any."),
				"namespace": optionalText("Its namespace. Default: any."),
				"json_pointers": optionalTexts("Fields, such as `/spec/replicas`.",
					check{"JSON pointer", ignore.ValidatePointer}),
				"jq_path_expressions": optionalTexts("Fields, such as `.webhooks[]?.clientConfig.caBundle`.",
					check{"jq path expression", ignore.ValidateExpression}),
				"managed_fields_managers": optionalTexts(
					"Field managers, such as `kube-controller-manager`, whose fields are ignored."),
			}),
	}
}

type applicationModel struct {
	applicationSpecModel
	Manifest string `tfsdk:"manifest"`
}

type applicationSpecModel struct {
	Name              string           `tfsdk:"name"`
	Project           string           `tfsdk:"project"`
	Destination       destinationModel `tfsdk:"destination"`
	Sources           []sourceModel    `tfsdk:"sources"`
	IgnoreDifferences []ignoreModel    `tfsdk:"ignore_differences"`
}

type destinationModel struct {
	Name      string `tfsdk:"name"`
	Server    string `tfsdk:"server"`
	Namespace string `tfsdk:"namespace"`
}

type ignoreModel struct {
	Group                 string   `tfsdk:"group"`
	Kind                  string   `tfsdk:"kind"`
	Name                  string   `tfsdk:"name"`
	Namespace             string   `tfsdk:"namespace"`
	JSONPointers          []string `tfsdk:"json_pointers"`
	JQPathExpressions     []string `tfsdk:"jq_path_expressions"`
	ManagedFieldsManagers []string `tfsdk:"managed_fields_managers"`
}

func (m ignoreModel) spec() spec.IgnoreDifference { return spec.IgnoreDifference(m) }

func (m applicationSpecModel) spec() spec.Application {
	return spec.Application{
		Name:              m.Name,
		Project:           m.Project,
		Destination:       spec.Destination(m.Destination),
		Sources:           convert(m.Sources, sourceModel.spec),
		IgnoreDifferences: convert(m.IgnoreDifferences, ignoreModel.spec),
		Policy:            spec.DefaultPolicy(),
	}
}

func (applicationKind) root(raw tftypes.Value) (tree.Root, error) {
	model := decode[applicationModel](raw)
	application := model.spec().WithDollarsEscaped()
	root := tree.Root{Application: &application, Templated: model.Manifest == ""}
	var err error
	if root.Templated {
		root.Manifest, err = spec.Template{Application: application}.Manifest()
		return root, cmp.Or(application.Validate(), err)
	}
	ignored := application.IgnoreDifferences
	// The root points to application.
	application, root.Manifest, err = applicationFromManifest(model.Manifest)
	if model.IgnoreDifferences != nil {
		application.IgnoreDifferences = ignored
	}
	return root, err
}

func applicationFromManifest(text string) (spec.Application, map[string]any, error) {
	manifest, err := spec.OnlyManifest(text, spec.ApplicationKind)
	if err != nil {
		return spec.Application{}, nil, err
	}
	application, err := spec.FromManifest(manifest.Object)
	if err != nil {
		return spec.Application{}, nil, err
	}
	return application, manifest.Object, application.Validate()
}
