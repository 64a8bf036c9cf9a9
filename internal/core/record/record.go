// Package record is the inventory of a resource: the list of what a resource has applied.
// Refresh, prune and destroy go by it, and need no source.
package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Record is everything that one resource has in its clusters.
type Record struct {
	// ID is "<control namespace>/<name>".
	ID string `json:"id"`
	// FormerIDs may still be on objects, and have records, until a rename has finished.
	FormerIDs []string `json:"formerIDs,omitempty"`
	// Instance ties the record to one resource instance in one Terraform state.
	Instance string `json:"instance"`
	// Clusters are those that the record is about, by name.
	Clusters map[string]Cluster `json:"clusters"`
	// Engine is who applies the objects.
	Engine spec.Engine `json:"engine,omitempty"`
	// Spec is a digest of the configuration that was last applied.
	Spec string `json:"spec"`
	// Arguments are that configuration, for an import. Only the provider reads them.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Applies counts the applies that finished.
	Applies int `json:"applies"`
	// Unfinished is set from before the first write of an apply until after its last.
	Unfinished bool `json:"unfinished,omitempty"`

	Revisions    map[string]string  `json:"revisions,omitempty"`
	Applications Applications       `json:"applications"`
	Declarations []Declaration      `json:"declarations,omitempty"`
	Hooks        []Hook             `json:"hooks,omitempty"`
	Ledger       Ledger             `json:"ledger,omitzero"`
	Vault        Vault              `json:"vault,omitzero"`
	Entries      []*Entry           `json:"entries"`
	HealthChecks []spec.HealthCheck `json:"healthChecks,omitempty"`

	// Good is the last good render, from the start of a later apply until one has finished.
	Good *Record `json:"good,omitempty"`

	// Lost marks a record that was made from what state remembers, in place of one that is gone.
	Lost bool `json:"-"`
	// Stored is the store's own note of what it has loaded or saved.
	Stored Stored `json:"-"`
}

// Stored identifies the stored form of a record. It is empty for a record that has never been saved.
type Stored struct {
	// Version is the resourceVersion of the first Secret.
	Version string
	// Chunked reports that the record continues in further Secrets.
	Chunked bool
}

// Cluster is how a cluster is recognised and found again.
type Cluster struct {
	Identity types.UID `json:"identity,omitempty"`
	// Namespaces are where, in the home cluster, its Secret is looked for.
	Namespaces []string `json:"namespaces,omitempty"`
}

// IsResumable reports whether a create may take the record over: it never finished, or
// a run made it from the same configuration and was killed before Terraform saved its state.
func (r *Record) IsResumable(spec string) bool {
	return r.Phase() == Creating || r.Phase() == Created && r.Spec == spec
}

// HasTakenOver reports whether a create that has not finished has written objects that it did not make.
func (r *Record) HasTakenOver() bool {
	return slices.ContainsFunc(r.Entries, func(entry *Entry) bool { return entry.Role == Rendered && entry.UID != "" && !entry.Added })
}

// ExistsError refuses the record of another resource.
func ExistsError(id string) error {
	return hint.With(fmt.Errorf("the cluster already has an application %s, of another resource or state", id),
		"Give this one another name. If it is that one at a new address, add a moved block; if its state is lost, run: terraform import <address> %s", id)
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
func (r *Record) Rules(item Item) ignore.Rules { return r.Applications.Rules(item) }

// Renamed returns a record, not yet stored, that continues r under another id. It
// replaces stale, which an earlier rename has left under that id, if that is not nil.
func (r *Record) Renamed(id string, stale *Record) *Record {
	renamed := *r
	renamed.FormerIDs = slices.DeleteFunc(r.Names(), func(former string) bool { return former == id })
	renamed.ID, renamed.Stored.Version = id, ""
	_, name := SplitID(id)
	renamed.Applications = r.Applications.UnderRoot(name)
	renamed.Entries, renamed.Hooks, renamed.Declarations = nil, slices.Clone(r.Hooks), slices.Clone(r.Declarations)
	for _, entry := range r.Entries {
		moved := *entry
		moved.Item = entry.UnderRoot(name)
		renamed.Entries = append(renamed.Entries, &moved)
	}
	for i, hook := range r.Hooks {
		renamed.Hooks[i].Item = hook.UnderRoot(name)
	}
	for i, declaration := range r.Declarations {
		renamed.Declarations[i].Path = UnderRoot(declaration.Path, name)
	}
	if r.Good != nil {
		renamed.Good = r.Good.Renamed(id, nil)
	}
	if stale != nil {
		renamed.Stored = stale.Stored
	}
	return &renamed
}

// Role is why an object is in the record.
type Role string

// The roles of an object.
const (
	// Rendered objects come from a source.
	Rendered Role = ""
	// Left objects have left their source and were not pruned.
	Left Role = "left"
	// Hooked objects were made by a hook.
	Hooked Role = "hook"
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
	// Templated reports that a chart may have rendered it.
	Templated bool `json:"templated,omitempty"`
	// Defines is the kind that a CRD adds, as "<Kind>.<group>".
	Defines string `json:"defines,omitempty"`
	Handling
}

// IsInCRDsDirectory reports a CRD from a chart's crds/, which Helm installs first and never deletes.
func (i Item) IsInCRDsDirectory() bool {
	return i.GroupKind() == object.CRD && strings.Contains("/"+i.File, "/crds/")
}

// GroupVersionKind returns the type under which the object was applied.
func (i Item) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(i.APIVersion, i.Kind)
}

// Forms are an object as it is applied and as it is shown.
type Forms struct {
	Manifest map[string]any `json:"manifest,omitempty"`
	// Shown has placeholders for values that the plan may not show. It is nil if there are none.
	Shown map[string]any `json:"shown,omitempty"`
}

// Object returns the manifest, itself and not a copy.
func (f Forms) Object() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: f.Manifest}
}

// AsShown returns the object as the plan has it.
func (f Forms) AsShown() map[string]any {
	if f.Shown == nil {
		return f.Manifest
	}
	return f.Shown
}

// Entry is an object as it was last applied. One that is about to be applied for
// the first time has neither UID nor Baseline.
type Entry struct {
	Item
	Forms
	UID      types.UID       `json:"uid,omitempty"`
	Baseline *drift.Baseline `json:"baseline,omitempty"`
	// Ignored holds the rules that were in force at that apply.
	Ignored ignore.Rules `json:"ignored,omitempty"`
	// Unproven marks a Job that an apply awaited and did not see complete, so
	// that its removal by its TTL does not pass for success.
	Unproven bool `json:"unproven,omitempty"`
	// Absent marks an object that a controller has not applied, although it has synced its application.
	Absent bool `json:"absent,omitempty"`
	// Added marks an object that did not exist before an apply which has not finished.
	Added bool `json:"added,omitempty"`
	// Superseded marks what a hook has left in an earlier run than its last, until it is pruned.
	Superseded bool `json:"superseded,omitempty"`
}

// IsRecorded tells an entry of a record from the empty one that stands for an object without an entry.
func (e *Entry) IsRecorded() bool { return e.Paths != nil }

// HasRunAndGone reports whether the object's absence is its own doing: it is a Job that completed and has a TTL.
func (e *Entry) HasRunAndGone() bool {
	return e.UID != "" && !e.Unproven && health.RemovesItself(e.Object())
}

// Hook is a hook as its source has it. Its item has the name that the plan shows.
type Hook struct {
	Item
	Forms
}

// Hidden returns the values that the manifest has and the plan does not.
func (f Forms) Hidden() []string {
	return append(object.Hidden(f.Manifest, f.AsShown()), object.ContentsOf(f.Object())...)
}

// RealItem returns the item of the object that a run of the hook makes.
func (h Hook) RealItem(name string) Item {
	item := h.Item
	item.Name = name
	return item
}

// EntriesByID returns the entries themselves, in a new map. A nil record has none.
func (r *Record) EntriesByID() map[object.ID]*Entry {
	entries := map[object.ID]*Entry{}
	if r != nil {
		for _, entry := range r.Entries {
			entries[entry.ID] = entry
		}
	}
	return entries
}

// Sorted returns entries in the order of a record.
func Sorted(entries map[object.ID]*Entry) []*Entry {
	return slices.SortedFunc(maps.Values(entries), func(a, b *Entry) int { return a.Compare(b.ID) })
}

// Declaration is an object of Argo CD's that is shown and not written.
type Declaration struct {
	// Path is that of the node which renders or generates it.
	Path     string         `json:"path"`
	ID       object.ID      `json:"id"`
	Manifest map[string]any `json:"manifest"`
}

// SplitID returns the control namespace and the name in an id.
func SplitID(id string) (namespace, name string) {
	namespace, name, _ = strings.Cut(id, "/")
	return namespace, name
}
