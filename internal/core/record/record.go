// Package record is the inventory of a resource: the list of what a resource has applied.
// Refresh, prune and destroy go by it, and need no source.
package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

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
	// KnowsLoans reports that each borrowed object is marked so. Earlier versions of the provider marked none.
	KnowsLoans bool `json:"knowsLoans,omitempty"`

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
	// Created is when the first Secret was made.
	Created time.Time
}

// Cluster is how a cluster is recognised and found again.
type Cluster struct {
	Identity types.UID `json:"identity,omitempty"`
	Host     string    `json:"host,omitempty"`
	// Namespaces are where, in the home cluster, its Secret is looked for.
	Namespaces []string `json:"namespaces,omitempty"`
}

// HasAdopted reports whether a create that has not finished has taken over objects that it did not make.
// A controller may take a workload at any time after the record lists it, and before the provider has seen its UID.
func (r *Record) HasAdopted() bool {
	return slices.ContainsFunc(r.Entries, func(entry *Entry) bool {
		mayBeWritten := entry.UID != "" || entry.IsDelegated()
		return entry.Role == Rendered && mayBeWritten && !entry.Added
	})
}

// ExistsError refuses the record of another resource.
func ExistsError(id string) error {
	return hint.With(fmt.Errorf("the cluster already has an application %s, of another resource or state", id),
		"Give this one another name. If it is that one at a new address, add a moved block. "+
			"If it replaces that one under create_before_destroy, plan and apply with the same .terraform directory. "+
			"If its state is lost, or its first apply was killed at the very end, run `terraform import <address> %s`.", id)
}

// RootPath returns the path of the tree's root, which is the resource's name.
func (r *Record) RootPath() string {
	_, name := SplitID(r.ID)
	return name
}

// ControlNamespace returns the namespace that holds the record.
func (r *Record) ControlNamespace() string {
	namespace, _ := SplitID(r.ID)
	return namespace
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
	renamed.ID = id
	renamed.Stored.Version = ""
	_, name := SplitID(id)
	renamed.Applications = r.Applications.UnderRoot(name)
	renamed.Entries = nil
	renamed.Hooks = slices.Clone(r.Hooks)
	renamed.Declarations = slices.Clone(r.Declarations)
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
