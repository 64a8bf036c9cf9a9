package record

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"

// Handling says what a controller has to do with an object. It is empty under the direct engine.
type Handling struct {
	// HandedTo is set on an object that is written for a controller to act on.
	HandedTo spec.Engine `json:"handedTo,omitempty"`
	// AppliedBy is set on one that a controller applies. The provider only watches it.
	AppliedBy spec.Engine `json:"appliedBy,omitempty"`
	// Release is the Helm release that Flux has it in.
	Release Release `json:"release,omitzero"`
}

// Release identifies a Helm release. Flux uninstalls one of which any part changes.
type Release struct {
	// Object is the name of its HelmRelease.
	Object    string `json:"object"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Chart     string `json:"chart"`
}

// IsHandedOver reports whether the object is written for a controller to act on.
func (h Handling) IsHandedOver() bool { return h.HandedTo.Delegates() }

// IsDelegated reports whether a controller applies the object.
func (h Handling) IsDelegated() bool { return h.AppliedBy.Delegates() }

// Reviewed is what a controller is to deliver of one application.
type Reviewed struct {
	// Revisions has the commit, version or digest of each source.
	Revisions []string `json:"revisions,omitempty"`
	// Content identifies the application and what it renders at them.
	Content string `json:"content,omitempty"`
	// TunesFetch reports that its sources are handed over with their branch and a timeout, where the controller
	// takes those. What an earlier version of the provider has handed over gets them only with its next change,
	// so that an upgrade of the provider plans no change.
	TunesFetch bool `json:"tunesFetch,omitempty"`
}
