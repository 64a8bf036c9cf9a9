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
	return "Deploys the Kubernetes objects that Helm charts, kustomizations or plain manifests render. Describe " +
		"the application with `name` and `sources`, or give an Argo CD Application as `manifest`."
}

func (applicationKind) attributes() attributeMap {
	attributes := attributeMap{
		"name": optionalText(
			"The application's name, which must be unique within `control_namespace`. Under the `direct` engine, a "+
				"rename keeps every object. Under `argocd` and `flux`, a rename is refused.",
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
			"The Argo CD project of the application. Only the `argocd` engine enforces the project's rules. " +
				"Sources can read its name as `ARGOCD_APP_PROJECT_NAME`. Default: `default`."),
		"destination": optionalObject(
			"The cluster and the namespace to deploy to. Default: the cluster of the provider's `kubernetes`.",
			attributeMap{
				"namespace": optionalText("The namespace for objects whose manifests name none. Default: `default`.",
					namespaceChecks...),
				"name": optionalText(
					"The name of the cluster to deploy to: a key of the provider's `clusters`, or the name of a "+
						"`gitops_cluster`. The cluster of the provider's `kubernetes` connection is `in-cluster`.",
					conflictsWith("server")),
				"server": optionalText(
					"The URL of the API server of the cluster to deploy to, in place of `name`. The cluster of the " +
						"provider's `kubernetes` connection is `https://kubernetes.default.svc`."),
			}),
		"sources": optionalObjects(
			"The charts, repositories and directories that the objects come from. If two sources render the same "+
				"object, the later source wins.",
			sourceAttributes(), listvalidator.SizeAtLeast(1)),
		"ignore_differences": optionalObjects(
			"Fields to leave to the cluster. The provider sets such a field when it creates the object. After "+
				"that, no plan shows a change of the field, and no apply changes it. This list replaces the "+
				"`ignoreDifferences` of an Argo CD `manifest`.",
			attributeMap{
				"group": optionalText(
					"The API group of the objects whose fields are ignored, as a glob. Default: the core group."),
				"kind": requiredText("The kind of the objects whose fields are ignored, as a glob."),
				"name": optionalText("The name of the object whose fields are ignored. Default: any name."),
				"namespace": optionalText(
					"The namespace of the objects whose fields are ignored. Default: any namespace."),
				"json_pointers": optionalTexts("The fields to ignore, as JSON pointers such as `/spec/replicas`.",
					check{"JSON pointer", ignore.ValidatePointer}),
				"jq_path_expressions": optionalTexts(
					"The fields to ignore, as jq paths such as `.webhooks[]?.clientConfig.caBundle`.",
					check{"jq path expression", ignore.ValidateExpression}),
				"managed_fields_managers": optionalTexts(
					"Ignore the fields that these field managers own, such as `kube-controller-manager`."),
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
