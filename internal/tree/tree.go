// Package tree turns an application or a set into all the objects that it stands
// for, down through the Applications, ApplicationSets and objects of Flux that those hold.
//
// Expand renders the sources. Place then gives each object its namespace and its
// identity, which takes knowledge of the kinds in its cluster, and finds conflicts.
package tree

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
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
	// ShowsNested has a plan show and await that, in a tree of its own. See ExpandBelow.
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

// Node is one application or set of a tree.
type Node struct {
	// Path is the names from the root to this node, joined by slashes.
	Path string
	// Identity is that of its Application or ApplicationSet. Argo CD's namespace and
	// the control namespace both stand as none.
	Identity object.ID
	// Origin is where it was stated.
	Origin  object.Origin
	Markers object.Markers
	Wave    int
	// Manifest is the Application as it was generated, if its set may not update it.
	Manifest map[string]any

	// Spec holds, for a set, only the name and the policy.
	Spec spec.Application
	Set  *spec.Set
	// Flux is set on the node of one of Flux's objects.
	Flux *flux.Node
	// Cluster is where an application's objects go, and where a set is.
	Cluster string

	// Sources are an application's sources, resolved and rendered.
	Sources []render.Resolved
	// Settings is what Argo CD's settings say about it.
	Settings UnderSettings
	// Cascades reports that its manifest has the finalizer by which Argo CD deletes its objects.
	Cascades bool
	// Empty is set on a nested application that renders nothing and is not allowed to.
	// The caller reports this error if the application has had objects.
	Empty error
	// Failure says why the node is not rendered. Without a Review, only Flux's objects and those below them have one.
	Failure error
	// Skipped is the digest that the Review has given for an application that need not be rendered.
	Skipped string

	// Generate returns the Applications that a set would have with another template.
	Generate func(ctx context.Context, template spec.SetTemplate) ([]object.Manifest, error)

	Children []*Node
	// Steps hold the children of a set with a RollingSync.
	Steps []Step
	// Held reports that a RollingSync never gets to this application. It is not
	// rendered, and whatever it has stays as it is.
	Held bool
}

// Step is applications that are applied together.
type Step struct {
	Nodes []*Node
	// MaxUpdate is how many of the nodes are applied at once.
	MaxUpdate int
}

// Object is one object of a tree, in the form in which it is applied.
type Object struct {
	object.Manifest
	ID object.ID
	// Real is the object with its real values, where the manifest has placeholders for them.
	Real *unstructured.Unstructured
	// Claimants are the applications that render it.
	Claimants []*Node
	record.Handling
}

// Forms returns the object as it is applied and as it is shown.
func (o *Object) Forms() record.Forms {
	if o.Real == nil {
		return record.Forms{Manifest: o.Object}
	}
	return record.Forms{Manifest: o.Real.Object, Shown: o.Object}
}

// Tree is everything that one resource renders.
type Tree struct {
	Root Root
	// Nodes starts with the root, and has each node before its children.
	Nodes   []*Node
	Objects []*Object
	// Hooks have one claimant each. A hook with only a generateName has that as the name in its ID.
	Hooks        []*Object
	Declarations []record.Declaration
	// Excluded are the Applications and sets that are left alone.
	Excluded  []object.ID
	Conflicts []Conflict
	Warnings  []Warning
	// Gaps are what was not rendered. Each is among the Warnings too.
	Gaps []gap.Gap
	// UsedCapabilities reports that a chart may render differently with other APIs.
	UsedCapabilities bool
	// Skipped are the files that a directory source passed over.
	Skipped []Skipped
	// Reviewed is by path, in a tree that is handed over.
	Reviewed map[string]record.Reviewed
	// Upgraded holds, by path, the releases that render with .Release.IsUpgrade.
	Upgraded map[string][]string
}

// Skipped is a YAML file that holds no Kubernetes object.
type Skipped struct {
	Path  string
	File  string
	Cause error
}

// Warning is something that a reviewer should know about an application.
type Warning struct {
	Path   string
	Code   warncode.Code
	Detail string
}

// Error is a fault of one application.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("application %s: %v", e.Path, e.Err) }

func (e *Error) Unwrap() error { return e.Err }
