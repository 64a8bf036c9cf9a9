package lifecycle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/predecessor"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// MovedIn returns the private state for another provider's resource, whose state is in JSON.
func MovedIn(typeName string, state []byte) (plan.Memory, error) {
	var memory plan.Memory
	from, clues := &memory.Predecessor, &memory.Inheritance.Clues
	switch typeName {
	case "helm_release":
		*from, *clues = releaseOf(state)
	case "kubernetes_manifest":
		var moved struct {
			Manifest struct{ Value json.RawMessage }
		}
		_ = json.Unmarshal(state, &moved)
		*from, *clues = objectOf(string(moved.Manifest.Value), "", nil)
	case "kubectl_manifest":
		var moved struct {
			Body      string   `json:"yaml_body"`
			Namespace string   `json:"override_namespace"`
			Sensitive []string `json:"sensitive_fields"`
		}
		_ = json.Unmarshal(state, &moved)
		*from, *clues = objectOf(moved.Body, moved.Namespace, moved.Sensitive)
	case "argocd_application":
		from.Object = argoCDObjectOf(spec.ApplicationKind, state)
	case "argocd_application_set":
		from.Object = argoCDObjectOf(spec.SetKind, state)
	default:
		return memory, hint.With(errors.New("it is of another type"), "Only a helm_release, a kubernetes_manifest, "+
			"a kubectl_manifest, an argocd_application and an argocd_application_set can be moved.")
	}
	if from.Release == "" && from.Object.Name == "" {
		return plan.Memory{}, errors.New("its state has no name")
	}
	return memory, nil
}

// objectOf reads a manifest in YAML or JSON. namespace, unless it is empty, replaces the manifest's.
func objectOf(text, namespace string, sensitive []string) (owner.Predecessor, predecessor.Clues) {
	manifests, _ := object.Decode("", []byte(text))
	if len(manifests) == 0 {
		return owner.Predecessor{}, predecessor.Clues{}
	}
	manifest := manifests[0].Unstructured
	manifest.SetNamespace(cmp.Or(namespace, manifest.GetNamespace()))
	return owner.Predecessor{Object: object.IDOf("", manifest)}, predecessor.ObjectClues(manifest, sensitive)
}

// argoCDObjectOf reads a state of the Argo CD provider, in which the metadata is a list of one.
func argoCDObjectOf(kind schema.GroupKind, state []byte) object.ID {
	var moved struct {
		Metadata []struct{ Name, Namespace string }
	}
	if json.Unmarshal(state, &moved) != nil || len(moved.Metadata) == 0 {
		return object.ID{}
	}
	named := moved.Metadata[0]
	return object.ID{
		Group: kind.Group, Kind: kind.Kind, Namespace: cmp.Or(named.Namespace, spec.ArgoCDNamespace), Name: named.Name,
	}
}

// releaseState is the state of a helm_release.
type releaseState struct {
	Name, Namespace string
	Metadata        json.RawMessage
	Values          []string
	Set             []struct{ Name string }
	SetList         []struct{ Name string } `json:"set_list"`
	SetSensitive    []struct{ Name string } `json:"set_sensitive"`
}

// releaseMetadata is what a helm_release knows of the revision that runs.
type releaseMetadata struct {
	Revision      int
	Version       string
	FirstDeployed int64 `json:"first_deployed"`
	// Values are JSON, with cloakedValue in place of those from set_sensitive.
	Values string
}

const cloakedValue = "(sensitive value)"

// releaseOf returns the zero Predecessor for a state that it cannot read.
func releaseOf(state []byte) (owner.Predecessor, predecessor.Clues) {
	var release releaseState
	if json.Unmarshal(state, &release) != nil {
		return owner.Predecessor{}, predecessor.Clues{}
	}
	// Before version 3 of the Helm provider, the metadata was a list of one. A state may have none.
	var metadata releaseMetadata
	_ = json.Unmarshal(bytes.Trim(release.Metadata, "[]"), &metadata)
	from := owner.Predecessor{
		Release: release.Name, Namespace: cmp.Or(release.Namespace, "default"),
		Upgraded: metadata.Revision > 1, ChartVersion: metadata.Version,
	}
	var values map[string]any
	if !strings.Contains(metadata.Values, cloakedValue) && json.Unmarshal([]byte(metadata.Values), &values) == nil {
		from.Values = owner.ValuesDigest(values)
	}
	clues := release.clues()
	clues.InstalledAt = metadata.FirstDeployed
	return from, clues
}

// clues says which values the configuration has had in clear. That leaves out those of set_wo, which no state has.
func (r releaseState) clues() predecessor.Clues {
	clues := predecessor.Clues{Plain: map[string]bool{}}
	for _, text := range r.Values {
		var values map[string]any
		// Helm has read the text.
		_ = yaml.Unmarshal([]byte(text), &values)
		predecessor.VisitValues(values, func(path string, _ any) { clues.Plain[path] = true })
	}
	for _, set := range slices.Concat(r.Set, r.SetList) {
		clues.Plain[valuePath(set.Name)] = true
	}
	for _, set := range r.SetSensitive {
		clues.Sensitive = append(clues.Sensitive, valuePath(set.Name))
	}
	return clues
}

// valuePath returns the path of the value, or of the list, that a name of --set leads into.
func valuePath(name string) string {
	path, _, _ := strings.Cut(name, "[")
	return strings.ReplaceAll(path, `\`, "")
}
