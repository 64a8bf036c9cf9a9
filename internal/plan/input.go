package plan

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Input is the part of a resource's configuration that decides its objects.
// Its JSON form is hashed into a stored digest, so a new field needs a JSON name and omitempty.
type Input struct {
	Root tree.Root `json:"Root"`
	// KubeVersion replaces the destination's version, and APIVersions add to its APIs.
	KubeVersion string           `json:"KubeVersion"`
	APIVersions []string         `json:"APIVersions"`
	Sensitive   hidden.Sensitive `json:"Sensitive"`
	// HelmVersion is empty for the default of whatever applies a chart.
	HelmVersion spec.HelmVersion `json:"HelmVersion,omitempty"`
	// Rotation is rotate_generated.
	Rotation string `json:"Rotation"`
	// Offline asks for a render that contacts no cluster.
	Offline bool `json:"Offline"`
	// Disconnected reports that not even the run has a cluster yet. Disconnect sets it.
	Disconnected bool `json:"-"`
	// Decrypt is set only for the real render of an apply, so that no plan depends on who has the key.
	Decrypt sops.Decrypter `json:"-"`
	// Delivered holds, by path, revisions to render in place of those that the sources name.
	Delivered map[string][]string `json:"Delivered,omitempty"`
}

// ID is "<control namespace>/<name>".
func (in Input) ID() string { return in.Root.ID() }

// Digest identifies the input. It covers inline Secrets, so it is stored only where they are.
func (in Input) Digest() string {
	if in.Root.Application == nil {
		return object.Digest(in)
	}
	return object.Digest([]any{in, in.Root.Application.Digest()})
}

// forRefresh completes an input that was read from state, which has no write-only values.
func (in Input) forRefresh(memory Memory) Input {
	in.Sensitive.WriteOnlyShape = memory.WriteOnly
	return in
}

// Disconnect returns the input for a run whose connection is not known yet.
func (in Input) Disconnect() Input {
	in.Offline = true
	in.Disconnected = true
	return in
}

func (in Input) hasStandIns() bool { return unknown.InValue(in) }

func (in Input) scope() pin.Scope {
	return pin.Scope{Root: in.Root, Offline: in.Offline, Disconnected: in.Disconnected}
}

func (in Input) hiddenConfig() hidden.Config {
	return hidden.Config{
		Root: in.Root, Sensitive: in.Sensitive, Rotation: in.Rotation, Offline: in.Offline, Decrypt: in.Decrypt,
	}
}
