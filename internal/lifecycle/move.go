package lifecycle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A moved block gives a provider neither the configuration nor the cluster. So a resource that is moved in starts as
// an instance without an id, which only remembers its predecessor: whose objects it may take without adopting them.
// Its first update is a create.

// PredecessorOf reads the state, in JSON, of another provider's resource that is moved in.
func PredecessorOf(typeName string, state []byte) (owner.Predecessor, error) {
	var predecessor owner.Predecessor
	switch typeName {
	case "helm_release":
		predecessor = releaseOf(state)
	case "kubernetes_manifest":
		var moved struct {
			Manifest struct{ Value map[string]any }
		}
		if json.Unmarshal(state, &moved) == nil {
			predecessor.Object = object.IDOf("", &unstructured.Unstructured{Object: moved.Manifest.Value})
		}
	default:
		return predecessor, hint.With(errors.New("it is of another type"),
			"Only a helm_release and a kubernetes_manifest can be moved.")
	}
	if predecessor.Release == "" && predecessor.Object.Name == "" {
		return owner.Predecessor{}, errors.New("its state has no name")
	}
	return predecessor, nil
}

// releaseMetadata is what a helm_release knows of the revision that runs.
type releaseMetadata struct {
	Revision int
	Version  string
	// Values are JSON, with cloakedValue in place of those from set_sensitive.
	Values string
}

const cloakedValue = "(sensitive value)"

// releaseOf returns the zero Predecessor for a state that it cannot read.
func releaseOf(state []byte) owner.Predecessor {
	var release struct {
		Name, Namespace string
		Metadata        json.RawMessage
	}
	if json.Unmarshal(state, &release) != nil {
		return owner.Predecessor{}
	}
	// Before version 3 of the Helm provider, the metadata was a list of one. A state may have none.
	var metadata releaseMetadata
	_ = json.Unmarshal(bytes.Trim(release.Metadata, "[]"), &metadata)
	predecessor := owner.Predecessor{
		Release: release.Name, Namespace: cmp.Or(release.Namespace, "default"),
		Upgraded: metadata.Revision > 1, ChartVersion: metadata.Version,
	}
	var values map[string]any
	if !strings.Contains(metadata.Values, cloakedValue) && json.Unmarshal([]byte(metadata.Values), &values) == nil {
		predecessor.Values = owner.ValuesDigest(values)
	}
	return predecessor
}

// Identity returns the instance's id or, while a resource that was moved in has none, a stand-in for it.
// Terraform wants an identity of every instance.
func (i Instance) Identity() string {
	from := i.State.Memory.Predecessor
	return cmp.Or(i.ID, spec.Direct.ControlNamespace()+"/"+cmp.Or(from.Release, from.Object.Name))
}
