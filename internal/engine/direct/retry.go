package direct

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// retry repeats an attempt for as long as limit allows for its last error.
func retry(ctx context.Context, limit func(error) time.Duration, attempt func(again bool) error) error {
	started := time.Now()
	for delay, again := cluster.Backoff(), false; ; again = true {
		if err := attempt(again); err == nil || time.Since(started) > limit(err) || cluster.Pause(ctx, delay()) != nil {
			return err
		}
	}
}

// patience returns for how long a write that failed this way is worth repeating.
func patience(err error) time.Duration {
	switch message := err.Error(); {
	case strings.Contains(message, "failed calling webhook"):
		// Its pod may be part of this very application. The timeout bounds the wait.
		return 24 * time.Hour
	case errors.Is(err, cluster.ErrNotServed), apierrors.IsConflict(err), apierrors.IsTooManyRequests(err),
		apierrors.IsServiceUnavailable(err), apierrors.IsServerTimeout(err),
		strings.Contains(message, "could not find the requested resource"),
		strings.Contains(message, "status unknown for quota"),
		strings.Contains(message, "error looking up service account"):
		return time.Minute
	}
	return 0
}

// redacted returns the server's words about an object without the values that the plan
// hides. Ignored fields bring live values into a request, so those of live, which may be
// nil, count too. It keeps the next step.
func redacted(cause error, forms record.Forms, live *unstructured.Unstructured) error {
	hidden := forms.Hidden()
	if live != nil {
		hidden = append(hidden, object.ContentsOf(live)...)
	}
	message := object.RedactTexts(cause.Error(), hidden)
	if next := hint.Of(cause); next != "" {
		return hint.With(errors.New(message), "%s", next)
	}
	return errors.New(message)
}
