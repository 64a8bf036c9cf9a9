package flux

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

type resourceSetSpec struct {
	resourceGroup
	Steps         []resourceGroup  `json:"steps"`
	InputsFrom    []inputReference `json:"inputsFrom"`
	InputStrategy struct {
		Name string `json:"name"`
	} `json:"inputStrategy"`
	CommonMetadata spec.CommonMetadata `json:"commonMetadata"`
}

type resourceGroup struct {
	Resources         []json.RawMessage `json:"resources"`
	ResourcesTemplate string            `json:"resourcesTemplate"`
}

type inputReference struct {
	Name     string                `json:"name"`
	Selector *metav1.LabelSelector `json:"selector"`
}

// input is what the templates see as inputs, one time.
type input = map[string]any

// provided are the inputs of one provider. A ResourceSet is the provider of its own inputs.
type provided struct {
	name   string
	inputs []input
}

func (r *resolution) resourceSet() error {
	fields, err := specOf[resourceSetSpec](r.manifest)
	if err != nil {
		return err
	}
	r.node.IsSuspended = isDisabled(r.manifest)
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
	texts, err := appset.ExecuteResourceSet(r.ctx, templates, inputs)
	if err != nil {
		return err
	}
	return r.addResources(texts)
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

// inputs returns one empty input for a ResourceSet that has none, and asks for none.
func (r *resolution) inputs(fields resourceSetSpec) ([]input, error) {
	var all []provided
	if own := object.Maps(object.Map(r.manifest.Object, "spec")["inputs"]); len(own) > 0 {
		all = append(all, providedBy(r.manifest, own))
	}
	if len(all)+len(fields.InputsFrom) == 0 {
		return []input{{}}, nil
	}
	providers, err := r.providers(fields.InputsFrom)
	if err != nil {
		return nil, err
	}
	for _, provider := range providers {
		r.node.Reads = append(r.node.Reads, object.IDOf(r.Cluster, provider.Unstructured))
		var inputs []input
		if kind := object.String(provider.Object, "spec", "type"); kind == "Static" {
			inputs = []input{object.Map(provider.Object, "spec", "defaultValues")}
		} else {
			r.node.Gaps = append(r.node.Gaps, gap.Gap{
				Part:   "inputsFrom",
				Reason: fmt.Sprintf("The provider %s has the type %s, and only a Static one is read", provider.GetName(), kind),
			})
		}
		all = append(all, providedBy(provider, inputs))
	}
	if fields.InputStrategy.Name == "Permute" {
		return permute(all)
	}
	var inputs []input
	for _, one := range all {
		inputs = append(inputs, one.inputs...)
	}
	return inputs, nil
}

// providers returns the ResourceSetInputProviders that the references name or select, by name.
func (r *resolution) providers(references []inputReference) ([]object.Manifest, error) {
	all := r.Index.list(r.Cluster, providerKind, r.id.Namespace)
	chosen := map[string]bool{}
	for _, from := range references {
		selector, err := metav1.LabelSelectorAsSelector(from.Selector)
		if err != nil {
			return nil, hint.With(fmt.Errorf("inputsFrom: %w", err), "Correct the selector.")
		}
		for _, provider := range all {
			if provider.GetName() == from.Name || selector.Matches(labels.Set(provider.GetLabels())) {
				chosen[provider.GetName()] = true
			}
		}
		if from.Name != "" && !chosen[from.Name] {
			id := r.idOf(providerKind, r.id.Namespace, reference{Name: from.Name})
			return nil, fmt.Errorf("inputsFrom: %w", r.missingSource(id))
		}
	}
	return slices.DeleteFunc(all, func(provider object.Manifest) bool { return !chosen[provider.GetName()] }), nil
}

// providedBy completes inputs as the operator does. The id that it derives from a UID cannot be known.
func providedBy(provider object.Manifest, inputs []input) provided {
	p := provided{name: provider.GetName()}
	for _, fields := range inputs {
		completed := input{"id": object.NotKnown}
		maps.Copy(completed, fields)
		completed["provider"] = input{
			"apiVersion": provider.GetAPIVersion(), "kind": provider.GetKind(),
			"name": provider.GetName(), "namespace": provider.GetNamespace(),
		}
		p.inputs = append(p.inputs, completed)
	}
	return p
}

var notInIdentifier = regexp.MustCompile(`[^a-z0-9]+`)

// permute returns each combination of one input of each provider.
func permute(all []provided) ([]input, error) {
	if len(all) == 0 {
		return nil, nil
	}
	product := []input{{"id": object.NotKnown}}
	for _, one := range all {
		if len(product)*len(one.inputs) > limit.Permutations {
			return nil, limit.Exceeded("its inputs have more than %d permutations", limit.Permutations)
		}
		key := strings.Trim(notInIdentifier.ReplaceAllString(strings.ToLower(one.name), "_"), "_")
		var longer []input
		for _, combination := range product {
			for _, fields := range one.inputs {
				longer = append(longer, maps.Clone(combination))
				longer[len(longer)-1][key] = fields
			}
		}
		product = longer
	}
	return product, nil
}
