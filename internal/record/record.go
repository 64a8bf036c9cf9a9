// Package record keeps, in the cluster, the list of what a resource has applied.
// Refresh, prune and destroy go by it, and need no source.
package record

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// Record is everything that one resource has in its clusters.
type Record struct {
	// ID is "<control namespace>/<name>".
	ID string `json:"id"`
	// FormerIDs may still be on objects, and have records, until a rename has finished.
	FormerIDs []string `json:"formerIDs,omitempty"`
	// Instance ties the record to one resource instance in one Terraform state.
	Instance string `json:"instance"`
	// Clusters holds the identity of each cluster that the record is about, by name.
	Clusters map[string]types.UID `json:"clusters"`
	// Spec is a digest of the configuration that was last applied.
	Spec string `json:"spec"`
	// Applies counts the applies that finished.
	Applies int `json:"applies"`
	// Unfinished is set from before the first write of an apply until after its last.
	Unfinished bool `json:"unfinished,omitempty"`

	Revisions    map[string]string `json:"revisions,omitempty"`
	Applications Applications      `json:"applications"`
	Entries      []*Entry          `json:"entries"`

	// version is the stored record's resourceVersion, and empty for a new one.
	version string
}

// Names returns the ids under which the record's objects may be marked.
func (r *Record) Names() owner.Names {
	return append(owner.Names{r.ID}, r.FormerIDs...)
}

// Items returns the record's entries without their contents.
func (r *Record) Items() []Item {
	items := make([]Item, len(r.Entries))
	for i, entry := range r.Entries {
		items[i] = entry.Item
	}
	return items
}

// Rules returns the rules of ignore_differences that hold for an object now.
func (r *Record) Rules(item Item) ignore.Rules {
	var rules ignore.Rules
	for _, path := range item.Paths {
		rules = append(rules, r.Applications[path].Ignore.For(item.ID)...)
	}
	return rules
}

// Renamed returns a record, not yet stored, that continues r under another id.
func (r *Record) Renamed(id string) *Record {
	renamed := *r
	renamed.FormerIDs = slices.DeleteFunc(r.Names(), func(former string) bool { return former == id })
	renamed.ID, renamed.version = id, ""
	return &renamed
}

// Application is what the record keeps of one application of the tree.
type Application struct {
	Policy spec.Policy  `json:"policy"`
	Ignore ignore.Rules `json:"ignore,omitempty"`
}

// Applications holds applications by path.
type Applications map[string]Application

// Nearest returns the application at path or, if that is gone, its closest ancestor.
// Under a root that was renamed, that is the root.
func (a Applications) Nearest(path string) Application {
	for {
		if application, found := a[path]; found {
			return application
		}
		parent := strings.LastIndex(path, "/")
		if parent < 0 {
			break
		}
		path = path[:parent]
	}
	for root, application := range a {
		if !strings.Contains(root, "/") {
			return application
		}
	}
	return Application{}
}

// Role is why an object is in the record.
type Role string

// The roles of an object.
const (
	// Rendered objects come from a source.
	Rendered Role = ""
	// Left objects have left their source and were not pruned.
	Left Role = "left"
	// Implicit namespaces were made by create_namespace.
	Implicit Role = "implicit"
)

// Item is what deciding an object's removal needs to know.
type Item struct {
	object.ID
	APIVersion string `json:"apiVersion"`
	Role       Role   `json:"role,omitempty"`
	// Paths are the applications that render the object.
	Paths []string `json:"paths"`
	// File is where it was written.
	File    string         `json:"file,omitempty"`
	Markers object.Markers `json:"markers,omitzero"`
	// Defines is the kind that a CRD adds, as "<Kind>.<group>".
	Defines string `json:"defines,omitempty"`
}

// GroupVersionKind returns the type under which the object was applied.
func (i Item) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(i.APIVersion, i.Kind)
}

// Entry is an object as it was last applied. One that is about to be applied for
// the first time has neither UID nor Baseline.
type Entry struct {
	Item
	UID      types.UID       `json:"uid,omitempty"`
	Manifest map[string]any  `json:"manifest,omitempty"`
	Baseline *drift.Baseline `json:"baseline,omitempty"`
	// Ignored holds the rules that were in force at that apply.
	Ignored ignore.Rules `json:"ignored,omitempty"`
	// Unproven marks a Job that an apply awaited and did not see complete, so
	// that its removal by its TTL does not pass for success.
	Unproven bool `json:"unproven,omitempty"`
}

// Object returns the manifest, itself and not a copy.
func (e *Entry) Object() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: e.Manifest}
}
