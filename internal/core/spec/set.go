package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	kubejson "sigs.k8s.io/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Set makes one application from a template for each row of its generators.
type Set struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// PreserveResources keeps an application's objects when the application goes.
	PreserveResources bool `json:"preserveResources,omitempty"`
	// MayUpdate and MayDelete are what applicationsSync allows besides creating.
	MayUpdate bool `json:"mayUpdate"`
	MayDelete bool `json:"mayDelete"`

	Generators        []Generator `json:"generators"`
	Template          SetTemplate `json:"template"`
	TemplatePatch     string      `json:"templatePatch,omitempty"`
	GoTemplate        bool        `json:"goTemplate,omitempty"`
	GoTemplateOptions []string    `json:"goTemplateOptions,omitempty"`

	// Steps are those of a RollingSync. Without any, all applications go at once.
	Steps []RolloutStep `json:"steps,omitempty"`
	// ReverseDeletion has applications deleted from the last step to the first.
	ReverseDeletion bool `json:"reverseDeletion,omitempty"`

	// Idle are the fields of its manifest that are not acted on.
	Idle []IdleField `json:"-"`
}

// SetTemplate is the metadata and spec of an Application. It is unstructured,
// so that fields which this package does not know reach the generated manifests.
type SetTemplate map[string]any

// argoSet is the part of an ApplicationSet that bears on what is applied.
type argoSet struct {
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec struct {
		Generators        []any       `json:"generators"`
		Strategy          any         `json:"strategy"`
		Template          SetTemplate `json:"template"`
		TemplatePatch     string      `json:"templatePatch"`
		GoTemplate        bool        `json:"goTemplate"`
		GoTemplateOptions []string    `json:"goTemplateOptions"`
		SyncPolicy        struct {
			PreserveResourcesOnDeletion bool   `json:"preserveResourcesOnDeletion"`
			ApplicationsSync            string `json:"applicationsSync"`
		} `json:"syncPolicy"`
	} `json:"spec"`
}

// SetFromManifest reads an Argo CD ApplicationSet, and checks all that can be
// checked without running its generators.
func SetFromManifest(manifest map[string]any) (Set, error) {
	var argo argoSet
	if err := recode(manifest, &argo); err != nil {
		return Set{}, err
	}
	set := Set{
		Name:              argo.Metadata.Name,
		Namespace:         argo.Metadata.Namespace,
		PreserveResources: argo.Spec.SyncPolicy.PreserveResourcesOnDeletion,
		Template:          argo.Spec.Template,
		TemplatePatch:     argo.Spec.TemplatePatch,
		GoTemplate:        argo.Spec.GoTemplate,
		GoTemplateOptions: argo.Spec.GoTemplateOptions,
		Idle:              idleFieldsOfSet(manifest),
	}
	if err := set.readApplicationsSync(argo.Spec.SyncPolicy.ApplicationsSync); err != nil {
		return Set{}, err
	}
	if argo.Spec.Generators == nil {
		return Set{}, hint.With(errors.New("generators is missing"), "Give at least one generator.")
	}
	if err := decodeStrictly("generators", argo.Spec.Generators, &set.Generators); err != nil {
		return Set{}, err
	}
	if err := set.readStrategy(argo.Spec.Strategy); err != nil {
		return Set{}, err
	}
	if err := set.Validate(); err != nil {
		return Set{}, err
	}
	return set, nil
}

func (s *Set) readApplicationsSync(policy string) error {
	s.MayUpdate = policy == "" || policy == "sync" || policy == "create-update"
	s.MayDelete = policy == "" || policy == "sync" || policy == "create-delete"
	if policy == "" {
		return nil
	}
	return oneOf("syncPolicy.applicationsSync", policy, "sync", "create-update", "create-delete", "create-only")
}

// Validate reports the first thing that keeps a set from generating.
// SetFromManifest has called it.
func (s Set) Validate() error {
	if err := ValidateName(s.Name); err != nil {
		return err
	}
	if s.Template == nil {
		return hint.With(errors.New("template is missing"), "Give the metadata and spec of the applications to generate.")
	}
	for i, option := range s.GoTemplateOptions {
		at := fmt.Sprintf("goTemplateOptions[%d]", i)
		err := oneOf(at, option, "missingkey=error", "missingkey=zero", "missingkey=default", "missingkey=invalid")
		if err != nil {
			return err
		}
	}
	return validateGenerators("generators", s.Generators, 0)
}

func oneOf(at, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return hint.With(fmt.Errorf("%s: %q is not allowed", at, value), "Use one of: %s.", strings.Join(allowed, ", "))
}

// decodeStrictly fills target, and refuses a key that it has no field for.
func decodeStrictly(at string, value, target any) error {
	checked, err := shapeOf(reflect.TypeOf(target)).read(at, value, camelCase)
	if err != nil {
		return err
	}
	return recode(checked, target)
}

func recode(value, target any) error {
	text, err := json.Marshal(value)
	if err == nil {
		err = kubejson.UnmarshalCaseSensitivePreserveInts(text, target)
	}
	if err != nil {
		return hint.With(errors.New(strings.TrimPrefix(err.Error(), "json: ")), "Correct the type of that field.")
	}
	return nil
}
