package direct

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Argo CD, Flux and kubectl all take over the fields of this manager when they first apply an object server-side.
const migratedManager = "kubectl-client-side-apply"

// letGo leaves every object to its next owner, and deletes only the record.
func (o *operation) letGo(ctx context.Context) (err error) {
	rec := o.record
	if o.survey, err = o.Engine.survey(ctx, rec.ID, rec.Items()); err != nil {
		return err
	}
	err = forEach(rec.Entries, func(entry *record.Entry) error {
		where, _ := o.survey.where(entry.ID)
		live := &control.Object{Unstructured: o.survey.get(entry.ID), Client: where.client, Resource: where.query.Resource}
		if live.Unstructured == nil || entry.IsDelegated() {
			return nil
		}
		return live.Change(ctx, func() map[string]any {
			if !rec.Names().MayDelete(live.Unstructured, entry.UID) || owner.Disclaimer(live.Unstructured) != "" {
				return nil
			}
			metadata := map[string]any{"annotations": map[string]string{owner.DisclaimerKey: owner.Bootstrapped}}
			if fields := drift.HandFields(live.Unstructured, isProvider, migratedManager, metav1.ManagedFieldsOperationUpdate); fields != nil {
				metadata["managedFields"] = fields
			}
			return map[string]any{"metadata": metadata}
		})
	})
	if err != nil {
		return err
	}
	return o.deleteRecord(ctx)
}
