// Package tree turns an application or a set into all the objects that it stands
// for, down through the Applications, ApplicationSets and objects of Flux that those hold.
//
// Expand renders the sources. Place then gives each object its namespace and its
// identity, which takes knowledge of the kinds in its cluster, and finds conflicts.
package tree

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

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
