package record

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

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
	Data    Data           `json:"data,omitzero"`
	// Templated reports that a chart may have rendered it.
	Templated bool `json:"templated,omitempty"`
	// LacksSecrets reports that the manifest in the plan was rendered without a decryption key or a vault.
	LacksSecrets bool `json:"lacks_secrets,omitempty"`
	// Defines is the kind that a CRD adds, as "<Kind>.<group>".
	Defines string `json:"defines,omitempty"`
	// Borrowed marks an adopted object that is only partly the resource's. It is given back, and never deleted.
	Borrowed bool `json:"borrowed,omitempty"`
	Handling
}

// Path returns the first application that renders the object.
func (i Item) Path() string { return i.Paths[0] }

// IsInCRDsDirectory reports a CRD from a chart's crds/, which Helm installs first and never deletes.
func (i Item) IsInCRDsDirectory() bool {
	return i.GroupKind() == object.CRD && strings.Contains("/"+i.File, "/crds/")
}

// IsInTemplates reports whether the object's file is below a templates/. Many charts have a templates/crds/, or a
// subchart named crds, and Helm treats the CRDs in those like any other template.
func (i Item) IsInTemplates() bool { return strings.Contains("/"+i.File, "/templates/") }

// IsSharedCRD reports a CRD that several releases of a chart may have, since Helm installs it only if it is missing.
func (i Item) IsSharedCRD() bool { return i.Templated && i.IsInCRDsDirectory() && !i.IsInTemplates() }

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

// HasManifestOf reports whether both are applied from the same manifest.
func (f Forms) HasManifestOf(other Forms) bool {
	return object.Canonical(f.Manifest) == object.Canonical(other.Manifest)
}

// AsShown returns the object as the plan has it.
func (f Forms) AsShown() map[string]any {
	if f.Shown == nil {
		return f.Manifest
	}
	return f.Shown
}

// Hidden returns the values that the manifest has and the plan does not.
func (f Forms) Hidden() []string {
	obj := f.Object()
	return slices.Concat(object.Hidden(f.Manifest, f.AsShown()), object.ContentsOf(obj), object.CredentialsOf(obj))
}

// Redact returns the API server's words about an object without the values that the plan hides, and with
// the same next step. Ignored fields bring live values into a request, so those of live count too. live may be nil.
func (f Forms) Redact(cause error, live *unstructured.Unstructured) error {
	hidden := f.Hidden()
	if live != nil {
		hidden = append(hidden, object.ContentsOf(live)...)
	}
	err := errors.New(object.RedactTexts(cause.Error(), hidden))
	if next := hint.Of(cause); next != "" {
		return hint.With(err, "%s", next)
	}
	return err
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
	// Loan is set if the object was borrowed when it was adopted.
	Loan *Loan `json:"loan,omitempty"`
	// Superseded marks what a hook has left in an earlier run than its last, until it is pruned.
	Superseded bool `json:"superseded,omitempty"`
}

// IsRecorded tells an entry of a record from the empty one that stands for an object without an entry.
func (e *Entry) IsRecorded() bool { return e.Paths != nil }

// ShownID returns the identity to print. The name of what a hook has made may hold a value that the plan hides.
func (e *Entry) ShownID() object.ID {
	id := e.ID
	if e.Shown != nil {
		metadata := object.Map(e.Shown, "metadata")
		id.Name = cmp.Or(object.String(metadata, "name"), object.String(metadata, "generateName"))
	}
	return id
}

// HasHiddenName reports whether the object's name holds a value that the plan hides. Only a hook's can.
func (e *Entry) HasHiddenName() bool {
	differs := func(name string) bool {
		return object.String(e.Manifest, "metadata", name) != object.String(e.AsShown(), "metadata", name)
	}
	return differs("name") || differs("generateName")
}

// HasRunAndGone reports whether the object's absence is its own doing: it is a Job that completed and has a TTL.
func (e *Entry) HasRunAndGone() bool {
	return e.UID != "" && !e.Unproven && health.RemovesItself(e.Object())
}

// Hook is a hook as its source has it. Its item has the name that the plan shows.
type Hook struct {
	Item
	Forms
}

// FixedItem returns the item of the object that every run of the hook makes.
// There is none if the hook has a generated name.
func (h Hook) FixedItem() (item Item, found bool) {
	name := h.Object().GetName()
	return h.RealItem(name), name != ""
}

// RealItem returns the item of the object that a run of the hook makes.
func (h Hook) RealItem(name string) Item {
	item := h.Item
	item.Name = name
	return item
}
