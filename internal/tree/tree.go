// Package tree turns an application into the objects that it stands for.
//
// Expand renders the sources. Place then gives each object its namespace and its
// identity, which takes knowledge of the kinds in its cluster.
package tree

import (
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// Application is one application of a tree.
type Application struct {
	// Path is the names from the root to this application, joined by slashes.
	Path string
	Spec spec.Application
	// Cluster is where its objects go.
	Cluster string
}

// Object is one object of a tree, in the form in which it is applied.
type Object struct {
	object.Manifest
	ID object.ID
	// Claimants are the applications that render it.
	Claimants []*Application
}

// Ignore returns the rules of ignore_differences for the object.
func (o *Object) Ignore() ignore.Rules {
	var rules ignore.Rules
	for _, application := range o.Claimants {
		rules = append(rules, ignore.Rules(application.Spec.IgnoreDifferences).For(o.ID)...)
	}
	return rules
}

// Tree is everything that one resource renders.
type Tree struct {
	// Applications starts with the root.
	Applications []*Application
	Objects      []*Object
	Warnings     []Warning
	// Skipped are the files that a directory source passed over.
	Skipped []Skipped
}

// Skipped is a YAML file that holds no Kubernetes object.
type Skipped struct {
	Path  string
	File  string
	Cause error
}

// Warning is something that a reviewer should know about an application.
type Warning struct {
	Path    string
	Summary string
	Detail  string
}

// Error is a fault of one application.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("application %s: %v", e.Path, e.Err) }

func (e *Error) Unwrap() error { return e.Err }
