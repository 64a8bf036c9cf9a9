package record

import (
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// Application is what the record keeps of one application or set of the tree.
type Application struct {
	Identity object.ID      `json:"identity"`
	File     string         `json:"file,omitempty"`
	Policy   spec.Policy    `json:"policy"`
	Ignore   ignore.Rules   `json:"ignore,omitempty"`
	Markers  object.Markers `json:"markers,omitzero"`
	// Manifest is the generated Application, if its set may not update it.
	Manifest map[string]any `json:"manifest,omitempty"`
	// Preserves marks a set whose applications leave their objects behind.
	Preserves bool `json:"preserves,omitempty"`

	// Cluster and Releases are where and what it installs, whatever its path.
	Cluster  string `json:"cluster,omitempty"`
	Releases string `json:"releases,omitempty"`
	// Synced identifies its objects and hooks, as shown, when they were last applied to the end.
	Synced string `json:"synced,omitempty"`
	// Ran are the events of its deletion whose hooks have run.
	Ran []object.Event `json:"ran,omitempty"`

	// Held marks an application that a RollingSync does not get to, and all below it.
	Held bool `json:"held,omitempty"`
	// Gone marks one that has left the tree while the record still has objects of it.
	Gone bool `json:"gone,omitempty"`
	// Spared marks one that is gone because the configuration has let go of it.
	Spared bool `json:"spared,omitempty"`
}

// Applications holds applications by path.
type Applications map[string]Application

// Parent returns the path above path, or "" above a root.
func Parent(path string) string {
	return path[:max(0, strings.LastIndex(path, "/"))]
}

// Nearest returns the application at path or, if that is gone, its closest ancestor that is not.
func (a Applications) Nearest(path string) Application {
	for ; path != ""; path = Parent(path) {
		if application, found := a[path]; found && !application.Gone {
			return application
		}
	}
	return Application{}
}

// UnderRoot returns a path, or a key of a rendered map, with the root's name replaced.
func UnderRoot(path, root string) string {
	if end := strings.IndexAny(path, "/@:"); end >= 0 {
		return root + path[end:]
	}
	return root
}

// UnderRoot returns the applications with their root renamed.
func (a Applications) UnderRoot(root string) Applications {
	renamed := Applications{}
	for path, application := range a {
		renamed[UnderRoot(path, root)] = application
	}
	return renamed
}

// UnderRoot returns the item with the root of its paths renamed.
func (i Item) UnderRoot(root string) Item {
	i.Paths = slices.Clone(i.Paths)
	for n, path := range i.Paths {
		i.Paths[n] = UnderRoot(path, root)
	}
	return i
}

// Holds reports whether every application of an object is held.
func (a Applications) Holds(item Item) bool {
	for _, path := range item.Paths {
		if !a[path].Held {
			return false
		}
	}
	return true
}
