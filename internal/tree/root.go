package tree

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// Nesting says what a rendered Application or ApplicationSet is.
type Nesting string

// The kinds of nesting. The zero value expands, and warns where Argo CD is installed.
const (
	Expanded Nesting = "expand"
	Opaque   Nesting = "opaque"
)

// Root is what a resource's configuration says of its tree.
type Root struct {
	// One of Application and Set is the root.
	Application *spec.Application `json:"Application"`
	Set         *spec.Set         `json:"Set"`
	// Templated reports that the set's template, or the application's Manifest, is a spec.Template.
	Templated bool `json:"Templated"`
	// InHCL reports that the configuration states the sources in attributes, and not in an Argo CD manifest.
	InHCL bool `json:"-"`
	// Review is nil under Terraform.
	Review *Review `json:"-"`
	// ExpandsFlux has what Flux's objects apply rendered below them. No apply may be given such a tree.
	ExpandsFlux bool `json:"-"`
	// ShowsNested has a plan show and await what Flux's objects apply, in a tree of its own. See ExpandBelow.
	ShowsNested bool `json:"-"`
	// Flux is set if the root is where Flux starts in a cluster. Application then only says what it reads.
	Flux *flux.Root `json:"-"`

	ControlNamespace string `json:"ControlNamespace"`
	// Policy holds at every depth.
	Policy  spec.PolicyOverride `json:"Policy"`
	Nesting Nesting             `json:"Nesting"`
	// Exclude holds globs of the names of applications and sets to leave alone.
	Exclude []string `json:"Exclude"`

	// Records hold a digest of the Root. The fields below are left out of it while they are empty.
	Engine spec.Engine `json:"Engine,omitempty"`
	// Manifest is the root as Argo CD would have it. Only an engine that takes a manifest has it.
	Manifest map[string]any `json:"Manifest,omitempty"`
	// Labels and Annotations are for the objects that are handed over.
	Labels      map[string]string `json:"Labels,omitempty"`
	Annotations map[string]string `json:"Annotations,omitempty"`
}

// ForEngine fills in the defaults of the root's engine, and drops what the engine has no use for.
func (r Root) ForEngine() Root {
	engine := r.Engine.Capabilities()
	r.InHCL = r.InHCL || r.Templated
	if !engine.TakesManifest {
		r.Manifest = nil
		r.Templated = r.Templated && r.Set != nil
	}
	stated := object.String(r.Manifest, "metadata", "namespace")
	r.ControlNamespace = cmp.Or(r.ControlNamespace, stated, engine.ControlNamespace)
	if engine.TakesManifest && r.Set != nil {
		r.Set.Namespace = r.ControlNamespace
	}
	switch {
	case engine.Nests:
		r.Nesting = cmp.Or(r.Nesting, Expanded)
	case engine.Delegates:
		// The controller would apply a nested Application like any other object.
		r.Nesting = Opaque
	}
	return r
}

// ID returns the id of the resource, "<control namespace>/<name>".
func (r Root) ID() string { return r.ControlNamespace + "/" + r.Name() }

// Name returns the name of the root.
func (r Root) Name() string {
	if r.Set != nil {
		return r.Set.Name
	}
	return r.Application.Name
}

func (r Root) excludes(name string) bool {
	return slices.ContainsFunc(r.Exclude, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// Spares reports whether the configuration excludes, or no longer expands, the application
// at a path, so that its objects are orphaned and not deleted.
func (r Root) Spares(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/")[1:], r.excludes) || r.Nesting == Opaque && !r.Owns(path)
}

// Owns reports whether the configuration itself states the node at a path:
// the node is the root, or the root generates it.
func (r Root) Owns(path string) bool {
	depth := strings.Count(path, "/")
	return depth == 0 || depth == 1 && r.Set != nil
}

// RendersAsHelm reports whether the charts of the application at a path render as under Helm. The others render as
// under Argo CD: those that it applies, and those of its manifests.
func (r Root) RendersAsHelm(path string) bool {
	if r.Engine.Delegates() {
		return r.Engine.Capabilities().InstallsReleases
	}
	return r.InHCL && r.Owns(path)
}
