package record

import (
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/chartvalue"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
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

	// Wave is its place among its parent's objects and children.
	Wave int `json:"wave,omitempty"`
	// Step, from 1, is its place in a RollingSync, of which MaxUpdate applications go at once.
	Step      int `json:"step,omitempty"`
	MaxUpdate int `json:"maxUpdate,omitempty"`
	// Reverses marks a set whose steps are deleted from the last to the first.
	Reverses bool `json:"reverses,omitempty"`
	// Cluster and Releases are where and what it installs, whatever its path.
	Cluster  string `json:"cluster,omitempty"`
	Releases string `json:"releases,omitempty"`
	// AsHelm reports that its charts render and run as under Helm, and not as under Argo CD.
	AsHelm bool `json:"asHelm,omitempty"`
	// Upgraded are its releases that render with .Release.IsUpgrade.
	Upgraded []string `json:"upgraded,omitempty"`
	// KnownValues are the Helm values that it sets and its charts have, so that a plan can tell when one is dropped.
	KnownValues []chartvalue.Key `json:"knownValues,omitempty"`
	// Synced is how far it has been synced.
	Synced SyncState `json:"synced,omitempty"`
	// Reviewed is what a controller is to deliver of it.
	Reviewed Reviewed `json:"reviewed,omitzero"`
	// Cascades reports that Argo CD deletes its objects with it.
	Cascades bool `json:"cascades,omitempty"`
	// Ran are the events of its deletion whose hooks have run.
	Ran []object.Event `json:"ran,omitempty"`

	// Held marks an application that a RollingSync does not get to, and all below it.
	Held bool `json:"held,omitempty"`
	// Gone marks an application that has left the tree while the record still has objects of it.
	Gone bool `json:"gone,omitempty"`
	// Spared marks an application that is gone because it is excluded, or no longer expanded. Its objects are orphaned.
	Spared bool `json:"spared,omitempty"`
}

// IsInstalled reports whether a sync of the application is an upgrade.
func (a Application) IsInstalled() bool { return a.Synced.IsInstalled() }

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

// Uninstall marks the applications at paths, and those above them, for as long as they go.
func (a Applications) Uninstall(paths []string, goes func(path string) bool) {
	for _, path := range paths {
		for ; path != "" && goes(path); path = Parent(path) {
			if application := a[path]; application.IsInstalled() {
				application.Synced = Uninstalled
				a[path] = application
			}
		}
	}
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

// IsHeld reports whether every application of an object is held.
func (a Applications) IsHeld(item Item) bool {
	for _, path := range item.Paths {
		if !a[path].Held {
			return false
		}
	}
	return true
}

// IsActive reports whether an apply syncs the application.
func (a Application) IsActive() bool { return !a.Gone && !a.Held }

// IsSet tells a set from an application.
func (a Application) IsSet() bool { return a.Identity.GroupKind() == spec.SetKind }

// Waves returns the wave of each application from below the root down to path, as they count for a deletion.
func (a Applications) Waves(path string) []int {
	parent := Parent(path)
	switch {
	case parent == "":
		return nil
	case a[parent].Reverses:
		return append(a.Waves(parent), a[path].Step)
	}
	return append(a.Waves(parent), a[path].Wave)
}

// Option returns the value of a sync option for an object: its own, or else its application's.
func (a Applications) Option(item Item, name string) string {
	return spec.Option(name, item.Markers.SyncOptions, a[item.Paths[0]].Policy.SyncOptions)
}

// IsRecreated reports whether an object has asked to be re-created whenever it changes.
func (a Applications) IsRecreated(item Item) bool {
	return a.Option(item, "Force") == "true" && a.Option(item, "Replace") == "true"
}

// Rules returns the rules of ignore_differences that hold for an object.
func (a Applications) Rules(item Item) ignore.Rules {
	var rules ignore.Rules
	for _, path := range item.Paths {
		rules = append(rules, a[path].Ignore.For(item.ID)...)
	}
	return rules
}

// IsWithin reports whether path is ancestor or lies below it.
func IsWithin(path, ancestor string) bool {
	return path == ancestor || strings.HasPrefix(path, ancestor+"/")
}
