package write

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// RequestOver returns what to send for a task over the live object obj. entry is what the record has of it, and may
// be empty. If the request has to remove fields that others manage, reclaimed are the managedFields to set first.
func RequestOver(
	task *Task, obj *unstructured.Unstructured, entry *record.Entry, rules ignore.Rules,
) (request *unstructured.Unstructured, reclaimed []metav1.ManagedFieldsEntry, err error) {
	manifest := task.Object()
	if request, err = drift.Request(manifest, obj, rules); err != nil {
		return nil, nil, err
	}
	var sent field.Set
	var changes []drift.Change
	if entry.Baseline != nil && entry.APIVersion == manifest.GetAPIVersion() {
		sent = entry.Baseline.Fields
		if changes, err = entry.Baseline.Compare(entry.Manifest, obj, rules); err != nil {
			return nil, nil, err
		}
	}
	if changes, err = live.WithSurplus(changes, task.Item, manifest.Object, obj, rules); err != nil {
		return nil, nil, err
	}
	return request, drift.Reclaim(request, obj, sent, entry.Manifest, changes), nil
}

// Submit marks request, in place, as the resource's, and applies it.
// With the sync option Validate=false the fields that its kind does not have are dropped, as by kubectl.
func Submit(
	ctx context.Context, s *session.Session, at live.Endpoint, item record.Item, request *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	owner.Mark(request, s.Record().ID)
	validates := s.Record().Applications.Option(item, "Validate") != "false"
	for {
		answer, err := at.Client.Apply(ctx, at.Resource, request)
		if validates {
			return answer, WithSchemaHint(err)
		}
		dropped := cluster.DropUndeclared(request, err)
		if len(dropped) == 0 {
			return answer, WithSchemaHint(err)
		}
		s.Warnings.Addf(warncode.FieldWithoutEffect.Label(
			"%s: its kind has no field %s, and Validate=false lets that be dropped."), item.ID, dropped[0])
	}
}
