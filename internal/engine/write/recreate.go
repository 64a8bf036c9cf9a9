package write

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// MayRecreate reports whether an object may be deleted in order to be made again. A Namespace or a CRD never
// may, and a volume or a claim only with sync_policy.delete_data.
func MayRecreate(applications record.Applications, item record.Item) bool {
	return !prune.IsContainer(item.ID) && !prune.IsGuarded(item, applications.Nearest(item.Path()).Policy)
}

func (w *Writer) mayRecreate(task *Task) bool {
	return !task.InPlace && MayRecreate(w.session.Record().Applications, task.Item)
}

// isForced reports whether an object is re-created for a change that cannot be made in place.
func (w *Writer) isForced(task *Task) bool {
	return w.mayRecreate(task) && (task.Forced || w.session.Record().Applications.Option(task.Item, "Force") == "true")
}

// asksForRecreation reports whether an object has asked to be re-created, and has changed or, as a Job, failed.
func (w *Writer) asksForRecreation(task *Task, obj *unstructured.Unstructured) bool {
	if !w.session.Record().Applications.IsRecreated(task.Item) || !w.mayRecreate(task) {
		return false
	}
	hasFailed := health.RunsOnce(obj) && health.OfHook(obj).Status == health.Degraded
	return hasFailed || !w.session.Inventory.Entry(task.ID).HasManifestOf(task.Forms)
}

// recreate deletes obj, once the server has nothing against its replacement, and makes the replacement.
func (w *Writer) recreate(
	ctx context.Context, at live.Endpoint, task *Task, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	s := w.session
	if _, err := at.Client.DryRun().Create(ctx, at.Resource, task.Object()); refusesReplacement(err) {
		return nil, err
	}
	entry := *s.Inventory.Entry(task.ID)
	if err := adopt.CheckRecreatable(entry, task.Forms, obj); err != nil {
		return nil, err
	}
	if err := s.Inventory.ExpectNew(ctx, task.Item, task.Forms); err != nil {
		return nil, err
	}
	err := Delete(ctx, s, task.ID, at, obj, "")
	if errors.Is(err, session.ErrTaken) {
		// The next plan tells by the recorded UID that the object was taken from this resource.
		s.Inventory.Set(entry)
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("deleting it to re-create it: %w", err)
	}
	s.Live.Set(task.ID, nil)
	return w.create(ctx, at, task)
}

// refusesReplacement reports whether the dry run of a create has failed for a reason that outlasts the old object.
func refusesReplacement(err error) bool {
	// The old object still has its ports and its address.
	if err == nil || cluster.IsAllocated(err) {
		return false
	}
	return apierrors.IsInvalid(err) || cluster.IsDenied(err) || cluster.LacksRight(err)
}
