package direct

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// patience returns for how long a write that failed this way is worth making anew. The
// client itself repeats one that the server could not answer.
func patience(err error) time.Duration {
	switch message := err.Error(); {
	case cluster.IsUnanswered(err), cluster.IsConversionFault(err):
		// Its pod may be part of this very application.
		return cluster.Forever
	case errors.Is(err, cluster.ErrNotServed), apierrors.IsConflict(err),
		strings.Contains(message, "could not find the requested resource"),
		strings.Contains(message, "status unknown for quota"),
		strings.Contains(message, "error looking up service account"):
		return time.Minute
	}
	return 0
}

// patienceFor is patience for an object, which may have said that its kind comes late.
func (o *operation) patienceFor(item record.Item) func(error) time.Duration {
	return func(err error) time.Duration {
		if errors.Is(err, cluster.ErrNotServed) && o.record.Applications.Option(item, "SkipDryRunOnMissingResource") == "true" {
			return cluster.Forever
		}
		return patience(err)
	}
}

var webhookName = regexp.MustCompile(`failed calling webhook "[^"]*"`)

// summarize names a passing fault, without the words in which a server may repeat an object.
func summarize(fault error) string {
	var status apierrors.APIStatus
	switch {
	case cluster.IsUnanswered(fault):
		return cmp.Or(webhookName.FindString(fault.Error()), "failed calling a webhook")
	case errors.As(fault, &status):
		code := int(status.Status().Code)
		return fmt.Sprintf("the API server answers %d %s", code, http.StatusText(code))
	}
	return fault.Error()
}

// schemaPatience allows for the moment that the server takes to use a CRD's new schema.
func (a *applier) schemaPatience(s *step) time.Duration {
	a.lock.Lock()
	defer a.lock.Unlock()
	if time.Since(a.crdsWritten) < 10*time.Second && !object.IsBuiltIn(s.Group) {
		return 3 * time.Second
	}
	return 0
}
