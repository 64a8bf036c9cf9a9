package write

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// refusal turns the API server's refusal of a task into an error with a next step, and without hidden values.
func refusal(task *Task, cause error) error {
	if fields := ImmutableFields(cause); len(fields) > 0 {
		// The server's own words repeat the whole value.
		err := fmt.Errorf("%s: applying %s: %s", task.Origin, task.ID, Immutable(fields))
		return hint.With(err, "Nothing of it was deleted. %s", HowToRecreate(task.Item))
	}
	err := fmt.Errorf("%s: applying %s: %w", task.Origin, task.ID, task.Redact(cause, task.Before()))
	switch {
	case errors.Is(cause, cluster.ErrNotServed):
		return hint.With(err, "Add whatever installs its CRD to depends_on.")
	case apierrors.IsNotFound(cause) && strings.Contains(cause.Error(), "namespaces"):
		return hint.With(err, "Add that Namespace to the source. sync_policy.create_namespace makes only the destination's.")
	}
	return hint.With(err, "Correct the object, and apply again.")
}

// WithSchemaHint adds the next step to the refusal of an object that Helm 3 would have installed, and that
// server-side apply does not take. err may be nil.
func WithSchemaHint(err error) error {
	switch {
	case err == nil:
		return nil
	case cluster.IsUndeclared(err):
		return hint.With(err, "Correct or remove that field. To have it dropped with a warning, as Helm 3 does, "+
			"add Validate=false to sync_policy.sync_options.")
	case cluster.RepeatsKey(err):
		return hint.With(err, "Server-side apply takes one item for each key. "+
			"Remove one, or give it another key, such as a containerPort of its own.")
	}
	return err
}

// Immutable says that fields cannot change.
func Immutable(fields []string) string { return strings.Join(fields, " and ") + " is immutable" }

// HowToRecreate is the next step after a change of an immutable field.
func HowToRecreate(item record.Item) string {
	const option = "give it the annotation argocd.argoproj.io/sync-options: Force=true"
	switch {
	case prune.IsContainer(item.ID):
		return "Take the change back. An object that holds others is never re-created."
	case prune.IsGuarded(item, spec.Policy{}):
		return "Give it another name or, to have it deleted with its data and re-created, " +
			"set sync_policy.delete_data and " + option + "."
	}
	return "Give it another name or, to have it deleted and re-created, " + option + "."
}
