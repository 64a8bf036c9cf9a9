package direct

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func refusal(s *step, cause error) error {
	if fields := cluster.ImmutableFields(cause); len(fields) > 0 {
		// The server's own words repeat the whole value.
		return hint.With(fmt.Errorf("%s: applying %s: %s", s.origin, s.ID, immutable(fields)), "Nothing of it was deleted. %s", howToMakeAnew(s.Item))
	}
	err := fmt.Errorf("%s: applying %s: %w", s.origin, s.ID, redacted(cause, s.Forms, s.before))
	switch {
	case errors.Is(cause, cluster.ErrNotServed):
		return hint.With(err, "Add whatever installs its CRD to depends_on.")
	case apierrors.IsNotFound(cause) && strings.Contains(cause.Error(), "namespaces"):
		return hint.With(err, "Add that Namespace to the source. sync_policy.create_namespace makes only the destination's.")
	}
	return hint.With(err, "Correct the object, and apply again.")
}

func immutable(fields []string) string { return strings.Join(fields, " and ") + " is immutable" }

func howToMakeAnew(item record.Item) string {
	const option = "give it the annotation argocd.argoproj.io/sync-options: Force=true,Replace=true"
	switch {
	case prune.IsContainer(item.ID):
		return "Take the change back. An object that holds others is never made anew."
	case prune.IsGuarded(item, spec.Policy{}):
		return "Give it another name or, to have it deleted with its data and made anew, set sync_policy.delete_data and " + option + "."
	}
	return "Give it another name or, to have it deleted and made anew, " + option + "."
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
