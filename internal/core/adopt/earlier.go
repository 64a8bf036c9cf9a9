package adopt

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// A record from an earlier version of the provider does not say which objects were adopted. The timestamps of the
// live object and of its field managers tell that instead.

// Traces is what a live object shows of an adoption that no record tells.
type Traces struct {
	// IsBorrowed is set where that is certain.
	IsBorrowed bool
	// Unstated are the fields that make the object borrowed, unless all are defaults.
	Unstated []field.Path
}

// TracesOf looks for such an adoption of an entry's object. recordCreated is when its record was first stored.
func TracesOf(entry *record.Entry, live *unstructured.Unstructured, recordCreated time.Time) Traces {
	if !wasThereBefore(live, recordCreated) {
		return Traces{}
	}
	// A chart's object has come with its release, which was moved in whole.
	if !entry.Templated && statesOnlyMetadata(entry.Manifest) {
		return Traces{IsBorrowed: true}
	}
	unscaled := live.DeepCopy()
	unscaled.SetManagedFields(slices.DeleteFunc(live.GetManagedFields(), isOfSubresource))
	return Traces{Unstated: Unstated(entry.Manifest, unscaled)}
}

// wasThereBefore reports whether the provider has written live only after its creation, and live is older than the
// record or was created by another manager. A rename makes a new record, so this errs towards keeping an object.
func wasThereBefore(live *unstructured.Unstructured, recordCreated time.Time) bool {
	created := live.GetCreationTimestamp()
	isOurLaterWrite := func(entry metav1.ManagedFieldsEntry) bool {
		return owner.IsProviderApply(entry) && created.Before(entry.Time)
	}
	isCreation := func(entry metav1.ManagedFieldsEntry) bool {
		return created.Equal(entry.Time) && !isOfSubresource(entry) && !slices.Contains(kubernetesManagers, entry.Manager)
	}
	managers := live.GetManagedFields()
	if !slices.ContainsFunc(managers, isOurLaterWrite) {
		return false
	}
	return created.Time.Before(recordCreated) || slices.ContainsFunc(managers, isCreation)
}

func isOfSubresource(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "" }
