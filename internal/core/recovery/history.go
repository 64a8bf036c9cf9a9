// Package recovery makes the decisions that depend on what earlier runs have left: which record an
// apply resumes, which hooks run, and what a rollback restores and removes.
package recovery

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// History is what an apply found of one object before its first write, and whether it has tried to write it since.
type History struct {
	// Entry is nil if the record did not have the object.
	Entry *record.Entry
	// Live is nil if the object was not found.
	Live *unstructured.Unstructured
	// Missing reports that the object is known not to have existed.
	Missing bool
	// Unseen reports that the object is on a cluster that the provider cannot read.
	Unseen bool
	// Touched reports that the apply has tried to write the object.
	Touched bool
	// Withdrawn reports that the object has been taken from its controller, for the provider to put back.
	Withdrawn bool
}

// Histories returns the history of an object.
type Histories func(object.ID) History
