package plan

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// Status says whether the cluster holds what was applied.
type Status string

// The statuses of a resource.
const (
	Synced  Status = "synced"
	Drifted Status = "drifted"
	// Incomplete means that the last apply did not finish.
	Incomplete Status = "incomplete"
)

// State is what a resource exports, and its private state.
type State struct {
	Rendered  map[string]string
	Revisions map[string]string
	Status    Status
	Drift     []string
	Health    health.Status
	// Borrowed are the keys in Rendered of the objects that are given back, and never deleted.
	Borrowed []string
	Memory   Memory
}

// Memory is a resource's private state. What a refresh writes here travels in the
// saved plan and reaches the apply, which is how the reviewed commit gets shipped.
type Memory struct {
	Pins pin.Pins `json:"pins,omitzero"`
	// ID is that of the record, which a rename is about to change.
	ID string `json:"id,omitempty"`
	// Engine is that of the record.
	Engine spec.Engine `json:"engine,omitempty"`
	// Applies is the record's count of finished applies, by which an older record is told.
	Applies int `json:"applies,omitempty"`
	// Bootstrapped reports that a resource with bootstrap_only has orphaned its objects and removed its record.
	Bootstrapped bool `json:"bootstrapped,omitempty"`
	record.Ledger
	// Lost reports that the record is gone, so that only the live objects have what was generated.
	Lost bool `json:"lost,omitempty"`
	// Renewal names the generated certificates that the last refresh has found to be due.
	Renewal hidden.Renewal `json:"renewal,omitzero"`
	// Home is the cluster that holds the record.
	Home record.Home `json:"home,omitzero"`

	// Conceals reports that the rendered map has masks for credentials and hashes. Earlier versions had none.
	Conceals bool `json:"conceals,omitempty"`
	// HashedNames are the names in the rendered map whose hashes are masked beyond those of Secrets.
	HashedNames object.HashedNames `json:"hashedNames,omitempty"`
	// Applied is a digest of the rendered map as it would be without drift.
	Applied      string                    `json:"applied,omitempty"`
	Items        []record.Item             `json:"items,omitempty"`
	Applications record.Applications       `json:"applications,omitempty"`
	Clusters     map[string]record.Cluster `json:"clusters,omitempty"`
	// Managed holds, by object and field manager, the rendered fields that others hold.
	Managed map[string]map[string][]field.Path `json:"managed,omitempty"`
	Fights  []Fight                            `json:"fights,omitempty"`
	// HealsByUpgrade are the paths of the applications with drift that their controller heals by a Helm upgrade.
	HealsByUpgrade []string `json:"healsByUpgrade,omitempty"`

	// Nested holds, by path, the objects of Flux whose workloads the rendered map has. KnowsNested reports that a
	// refresh or a create has looked for those. Earlier versions did not.
	Nested      map[string]record.Nested `json:"nested,omitempty"`
	KnowsNested bool                     `json:"knowsNested,omitempty"`

	// Predecessor and Inheritance are what the resource was moved from, until an apply has finished.
	Predecessor owner.Predecessor `json:"predecessor,omitzero"`
	Inheritance Inheritance       `json:"inheritance,omitzero"`

	// The fields below are set only by the plan of a create. In a replacement, Terraform gives the memory of that
	// plan to the destroy of the old instance. Pins and Engine are then the successor's too.

	// Replaced reports that another instance follows in this apply.
	Replaced bool `json:"replaced,omitempty"`
	// Successor is the id of the resource that replaces this one, if that is known.
	Successor string `json:"successor,omitempty"`
	// Preview reports that the successor cannot be applied, so nothing may be deleted for it.
	Preview bool `json:"preview,omitempty"`
}

func (m Memory) hiddenPrior() hidden.Prior {
	return hidden.Prior{
		ID: m.ID, Ledger: m.Ledger, Items: m.Items, Applications: m.Applications, Lost: m.Lost, Home: m.Home,
		Renewal: m.Renewal,
	}
}

// UnderRoot returns the state as it would be had its root always had this name, so
// that a rename changes nothing of what is known about the applications below it.
func (s State) UnderRoot(name string) State {
	renamed := s
	renamed.Rendered = map[string]string{}
	for key, text := range s.Rendered {
		renamed.Rendered[record.UnderRoot(key, name)] = text
	}
	renamed.Memory.Items = nil
	for _, item := range s.Memory.Items {
		renamed.Memory.Items = append(renamed.Memory.Items, item.UnderRoot(name))
	}
	renamed.Memory.Applications = s.Memory.Applications.UnderRoot(name)
	renamed.Memory.Nested = map[string]record.Nested{}
	for path, nested := range s.Memory.Nested {
		renamed.Memory.Nested[record.UnderRoot(path, name)] = nested
	}
	return renamed
}

// Outline returns what memory knows of a record, to stand in for the record if that is lost.
// It returns nil if memory has no objects.
func (m Memory) Outline(id, instance string) *record.Record {
	if len(m.Items) == 0 {
		return nil
	}
	outline := &record.Record{
		ID: id, Instance: instance, Engine: m.Engine, Clusters: m.Clusters, Applications: m.Applications,
		Ledger: m.Ledger, Applies: max(m.Applies, 1), Unfinished: true, Lost: true,
	}
	if !m.Lost {
		outline.Ledger.Losses++
	}
	for _, item := range m.Items {
		outline.Entries = append(outline.Entries, &record.Entry{Item: item})
	}
	return outline
}
