package write

import (
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// RetryWindow returns for how long a write that failed this way is worth building and sending again.
// The client itself repeats a request that the server could not answer.
func RetryWindow(err error) time.Duration {
	message := err.Error()
	switch {
	case cluster.IsUnanswered(err), cluster.IsConversionFault(err):
		// The webhook's pod may be part of this very application.
		return cluster.Forever
	case errors.Is(err, cluster.ErrNotServed):
		// A plan lets a missing kind pass only if something is to bring it, and a controller may take minutes.
		return cluster.Forever
	case apierrors.IsConflict(err),
		strings.Contains(message, "could not find the requested resource"),
		strings.Contains(message, "status unknown for quota"),
		strings.Contains(message, "error looking up service account"):
		return time.Minute
	case cluster.IsAllocated(err):
		// Another Service of this wave may be giving up the port.
		return 3 * time.Second
	}
	return 0
}

// schemaWindow allows any failure of a custom resource the moment that the server takes to use a CRD's new schema.
func schemaWindow(id object.ID, sinceLastCRD time.Duration) time.Duration {
	if sinceLastCRD < 10*time.Second && !object.IsBuiltIn(id.Group) {
		return 3 * time.Second
	}
	return 0
}
