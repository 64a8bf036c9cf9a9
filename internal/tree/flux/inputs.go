package flux

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// input is what the templates of a ResourceSet see as inputs, one time.
type input = map[string]any

type inputReference struct {
	Name     string                `json:"name"`
	Selector *metav1.LabelSelector `json:"selector"`
}

// inputSet is the inputs of a ResourceSet, as they are written.
type inputSet struct {
	byProvider []provided
	// isAbsent reports a ResourceSet that has no inputs, and asks for none. Its templates run once.
	isAbsent   bool
	isPermuted bool
}

// provided are the inputs of one provider. A ResourceSet is the provider of its own inputs.
type provided struct {
	provider object.Manifest
	inputs   []input
}

// idMaker stands in for the operator, which derives the id of an input from a UID. place tells the input from all
// others, and stays the same when its values change.
type idMaker func(place string) string

// placeholderID differs between inputs, so that the objects which are named after them stay apart.
func placeholderID(place string) string {
	return object.WithTag(object.NotKnown, fmt.Sprintf("%x", sha256.Sum256([]byte(place))))
}

// numericID has nothing in common with placeholderID.
func numericID(place string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(place))), 10)
}

func (r *resolution) inputs(fields resourceSetSpec) (inputSet, error) {
	own := object.Maps(object.Map(r.manifest.Object, "spec")["inputs"])
	set := inputSet{isAbsent: len(own)+len(fields.InputsFrom) == 0, isPermuted: fields.InputStrategy.Name == "Permute"}
	if len(own) > 0 {
		set.byProvider = append(set.byProvider, provided{provider: r.manifest, inputs: own})
	}
	providers, err := r.providers(fields.InputsFrom)
	if err != nil {
		return inputSet{}, err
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
		set.byProvider = append(set.byProvider, provided{provider: provider, inputs: inputs})
	}
	return set, nil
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

// combine returns the inputs for which the templates run.
func (s inputSet) combine(id idMaker) (inputs []input, _ error) {
	switch {
	case s.isAbsent:
		return []input{{}}, nil
	case s.isPermuted:
		return permute(s.byProvider, id)
	}
	for _, one := range s.byProvider {
		for i := range one.inputs {
			inputs = append(inputs, one.completed(i, id))
		}
	}
	return inputs, nil
}

// place names one of the inputs by its provider and its position.
func (p provided) place(i int) string {
	return fmt.Sprintf("%s/%s/%s[%d]", p.provider.GetKind(), p.provider.GetNamespace(), p.provider.GetName(), i)
}

// completed returns one of the inputs with the fields that the operator adds.
func (p provided) completed(i int, id idMaker) input {
	fields := input{"id": id(p.place(i))}
	maps.Copy(fields, p.inputs[i])
	fields["provider"] = input{
		"apiVersion": p.provider.GetAPIVersion(), "kind": p.provider.GetKind(),
		"name": p.provider.GetName(), "namespace": p.provider.GetNamespace(),
	}
	return fields
}

var notInIdentifier = regexp.MustCompile(`[^a-z0-9]+`)

// permute returns each combination of one input of each provider.
func permute(all []provided, id idMaker) (inputs []input, _ error) {
	if len(all) == 0 {
		return nil, nil
	}
	type combination struct {
		fields input
		place  string
	}
	product := []combination{{fields: input{}}}
	for _, one := range all {
		if len(product)*len(one.inputs) > limit.Permutations {
			return nil, limit.Exceeded("its inputs have more than %d permutations", limit.Permutations)
		}
		key := strings.Trim(notInIdentifier.ReplaceAllString(strings.ToLower(one.provider.GetName()), "_"), "_")
		var longer []combination
		for _, shorter := range product {
			for i := range one.inputs {
				fields := maps.Clone(shorter.fields)
				fields[key] = one.completed(i, id)
				longer = append(longer, combination{fields: fields, place: shorter.place + " " + one.place(i)})
			}
		}
		product = longer
	}
	for _, one := range product {
		fields := input{"id": id(one.place)}
		maps.Copy(fields, one.fields)
		inputs = append(inputs, fields)
	}
	return inputs, nil
}
