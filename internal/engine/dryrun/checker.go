package dryrun

import (
	"context"
	"errors"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Checker makes the dry runs of one plan. It is safe for concurrent use.
type Checker struct {
	// ID is the resource's, for the owner mark.
	ID string
	// Live has the objects that change, and their Namespaces.
	Live *live.Snapshot

	// forbidden holds the key of each listing whose objects the credentials may not write.
	forbidden sync.Map
}

// Check sends a change as a dry run, unless the cluster lacks its kind or the credentials the right.
func (c *Checker) Check(ctx context.Context, change Change) []Finding {
	task := change.Task
	listing, isServed := c.Live.ListingOf(task.ID)
	if !isServed || listing.Query.Resource.APIVersion() != task.APIVersion {
		return nil
	}
	if _, isForbidden := c.forbidden.Load(listing.Key()); isForbidden {
		return nil
	}
	var findings []Finding
	warn := func(warning string) {
		if !change.mayDiffer() {
			detail := fmt.Sprintf("%s: %v", task.ID, task.Redact(errors.New(warning), change.Live))
			findings = append(findings, Finding{Code: warncode.ServerWarning, Detail: detail})
		}
	}
	isExact, err := c.send(ctx, change, listing.Endpoint(), warn)
	if cluster.LacksRight(err) {
		c.forbidden.Store(listing.Key(), true)
	} else if err != nil {
		err = write.WithHolder(ctx, listing.Client, task, c.ID, write.WithSchemaHint(err))
		if verdict := change.verdict(err, isExact); verdict != nil {
			findings = append(findings, *verdict)
		}
	}
	return findings
}

// send sends what the apply would. That is not exact if the apply would first take over fields to remove them.
func (c *Checker) send(
	ctx context.Context, change Change, at live.Endpoint, warn func(string),
) (isExact bool, err error) {
	task := change.Task
	ctx = cluster.WithWarnings(ctx, warn)
	if change.Live == nil {
		request := task.Object().DeepCopy()
		owner.Mark(request, c.ID)
		if c.Live.LacksNamespace(task.ID) {
			return true, sendElsewhere(cluster.WithoutWarnings(ctx), at, request)
		}
		_, err := at.Client.DryRun().Apply(ctx, at.Resource, request)
		return true, err
	}
	request, reclaimed, err := write.RequestOver(task, change.Live, change.Entry, change.Applications.Rules(task.Item))
	if err != nil {
		return false, err
	}
	request.SetResourceVersion("")
	owner.Mark(request, c.ID)
	keepsFormerFields := len(drift.Dropped(change.Former, request, change.Live)) > 0
	update := write.Update{At: at, Entry: change.Entry, Live: change.Live, Request: request, Reclaimed: reclaimed}
	isExact, err = update.Try(ctx)
	return isExact && !keepsFormerFields, err
}

// sendElsewhere checks an object whose namespace does not exist yet in the default one. That has the same
// schemas and other policies, so its denials do not count, and it is shown no Secret.
func sendElsewhere(ctx context.Context, at live.Endpoint, request *unstructured.Unstructured) error {
	if object.KindOf(request) == object.Secret {
		return nil
	}
	request.SetNamespace(metav1.NamespaceDefault)
	_, err := at.Client.DryRun().Apply(ctx, at.Resource, request)
	if err != nil && cluster.IsDenied(err) {
		return nil
	}
	return err
}
