package flux

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

type resourceSetSpec struct {
	resourceGroup
	Steps         []resourceGroup  `json:"steps"`
	InputsFrom    []inputReference `json:"inputsFrom"`
	DependsOn     []dependency     `json:"dependsOn"`
	InputStrategy struct {
		Name string `json:"name"`
	} `json:"inputStrategy"`
	CommonMetadata spec.CommonMetadata `json:"commonMetadata"`
}

// dependency names an object of any kind.
type dependency struct {
	reference
	APIVersion string `json:"apiVersion"`
}

type resourceGroup struct {
	Resources         []json.RawMessage `json:"resources"`
	ResourcesTemplate string            `json:"resourcesTemplate"`
}

func (r *resolution) resourceSet() error {
	fields, err := specOf[resourceSetSpec](r.manifest)
	if err != nil {
		return err
	}
	r.node.IsSuspended = isDisabled(r.manifest)
	r.dependOn(fields.DependsOn)
	r.build.Metadata = fields.CommonMetadata
	r.build.OriginLabels = originLabels("resourceset."+operatorGroup, r.id)
	inputs, err := r.inputs(fields)
	if err != nil {
		return err
	}
	templates, err := templatesOf(append([]resourceGroup{fields.resourceGroup}, fields.Steps...))
	if err != nil {
		return err
	}
	texts, err := r.execute(templates, inputs, placeholderID)
	if err != nil {
		return err
	}
	// A template may transform an id, so only a run with other ids tells whether they matter.
	otherTexts, err := r.execute(templates, inputs, numericID)
	if err != nil || !slices.Equal(texts, otherTexts) {
		r.node.Gaps = append(r.node.Gaps, gap.Gap{
			Part:   "inputs.id",
			Reason: "The operator derives it in the cluster, so the templates get " + object.NotKnown + " and a tag",
			Remedy: "To have what they make of it compared, use another field of the inputs.",
		})
	}
	return r.addResources(texts)
}

// dependOn notes the dependencies that the tree is expected to have. A FluxInstance, a CRD or a Secret often comes
// from outside it.
func (r *resolution) dependOn(dependencies []dependency) {
	for _, on := range dependencies {
		kind := schema.FromAPIVersionAndKind(on.APIVersion, on.Kind).GroupKind()
		if slices.Contains(dependableKinds, kind) {
			r.node.DependsOn = append(r.node.DependsOn, r.idOf(kind, r.id.Namespace, on.reference))
		}
	}
}

var dependableKinds = []schema.GroupKind{spec.Kustomization.GroupKind(), spec.HelmRelease.GroupKind(), resourceSetKind}

// execute returns what each template prints for each input.
func (r *resolution) execute(templates []string, inputs inputSet, id idMaker) ([]string, error) {
	combined, err := inputs.combine(id)
	if err != nil {
		return nil, err
	}
	return appset.ExecuteResourceSet(r.ctx, templates, combined)
}

func isDisabled(manifest object.Manifest) bool {
	return manifest.GetAnnotations()[operatorGroup+"/reconcile"] == "disabled"
}

func templatesOf(groups []resourceGroup) (templates []string, _ error) {
	for _, group := range groups {
		for _, resource := range group.Resources {
			text, err := yaml.JSONToYAML(resource)
			if err != nil {
				return nil, err
			}
			templates = append(templates, string(text))
		}
		if group.ResourcesTemplate != "" {
			templates = append(templates, group.ResourcesTemplate)
		}
	}
	return templates, nil
}

// addResources keeps the first object of each identity.
func (r *resolution) addResources(texts []string) error {
	seen := map[object.ID]bool{}
	for _, text := range texts {
		manifests, err := object.Decode("what a template prints", []byte(text))
		if err != nil {
			return err
		}
		for _, manifest := range manifests {
			id := object.IDOf("", manifest.Unstructured)
			if seen[id] || isDisabled(manifest) {
				continue
			}
			seen[id] = true
			manifest.Origin = r.manifest.Origin
			r.build.Objects = append(r.build.Objects, manifest)
			for _, annotation := range []string{copyFrom, operatorGroup + "/checksumFrom"} {
				if manifest.GetAnnotations()[annotation] != "" {
					r.node.Gaps = append(r.node.Gaps, gap.Gap{
						Part: id.String(), Reason: "What " + annotation + " takes from the cluster is not shown",
					})
				}
			}
		}
	}
	return nil
}
