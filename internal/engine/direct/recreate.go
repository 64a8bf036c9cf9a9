package direct

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// mayMakeAnew reports false for what the data guard protects.
func (o *operation) mayMakeAnew(item record.Item) bool {
	return mayMakeAnew(o.record.Applications, item)
}

func mayMakeAnew(applications record.Applications, item record.Item) bool {
	return !prune.IsContainer(item.ID) && !prune.IsGuarded(item, applications.Nearest(item.Paths[0]).Policy)
}

// isForced reports whether an object may be made anew for a change that cannot be made in
// place. A rollback may do so if the apply that it takes back was allowed to.
func (a *applier) isForced(s *step) bool {
	return a.mayMakeAnew(s.Item) && (s.forced || a.record.Applications.Option(s.Item, "Force") == "true")
}

// wantsAnew reports whether an object has asked to be made anew, and has changed or, as a Job, failed.
func (a *applier) wantsAnew(s *step, live *unstructured.Unstructured) bool {
	if !a.record.Applications.IsRecreated(s.Item) || !a.mayMakeAnew(s.Item) {
		return false
	}
	return object.Canonical(a.entry(s.ID).Manifest) != object.Canonical(s.Manifest) || health.RunsOnce(live) && health.OfHook(live).Status == health.Degraded
}

// makeAnew deletes live, once the server has nothing against what replaces it, and makes that.
func (a *applier) makeAnew(ctx context.Context, client *cluster.Client, resource cluster.Resource, s *step, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	_, err := client.Create(cluster.AsDryRun(ctx), resource, s.Object())
	// The object that is in the way still holds its ports and its address.
	if err != nil && (apierrors.IsInvalid(err) || cluster.IsDenied(err) || cluster.LacksRight(err)) && !strings.Contains(err.Error(), "already allocated") {
		return nil, err
	}
	entry := *a.entry(s.ID)
	if err := a.expectNew(ctx, s.Item, s.Forms); err != nil {
		return nil, err
	}
	if err := a.delete(ctx, s.ID, client, resource, live, ""); errors.Is(err, errTaken) {
		// By its UID the next plan tells an object that was taken from this resource.
		a.setEntry(entry)
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("deleting it to make it anew: %w", err)
	}
	a.survey.set(s.ID, nil)
	return a.update(ctx, client, resource, s, nil, "", nil)
}
