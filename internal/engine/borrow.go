package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// loans are the objects that an apply borrows, with what they are before its first write.
type loans map[object.ID]*record.Loan

// findLoans looks at each object that the tasks adopt. It refuses a borrowed object that a controller would delete.
func findLoans(ctx context.Context, s *session.Session, tasks []*write.Task) (loans, error) {
	var lock sync.Mutex
	found := loans{}
	err := parallel.All(tasks, func(task *write.Task) error {
		loan, err := loanOf(ctx, s, task)
		if err != nil {
			return fmt.Errorf("%s: adopting %s: %w", task.Origin, task.ID, task.Redact(err, s.Live.Get(task.ID)))
		}
		if loan != nil {
			lock.Lock()
			defer lock.Unlock()
			found[task.ID] = loan
		}
		entry := s.Inventory.Entry(task.ID)
		isGivenAway := entry.Borrowed && !entry.IsDelegated()
		if task.IsDelegated() && (loan != nil || isGivenAway) {
			return adopt.CheckDelegable(task.Item, cmp.Or(loan, entry.Loan), s.Record().Applications)
		}
		return nil
	})
	return found, err
}

// loanOf returns nil unless the task adopts an object that is only partly the resource's.
func loanOf(ctx context.Context, s *session.Session, task *write.Task) (*record.Loan, error) {
	obj, entry := s.Live.Get(task.ID), s.Inventory.Entry(task.ID)
	adopts := s.Owners.Adoption.Adopts(task.Item, entry, obj)
	// An object with the resource's mark and no entry may have been borrowed by a record that is lost,
	// or by an earlier version of the provider, which has orphaned it.
	isUnrecorded := obj != nil && !entry.IsRecorded() && hasMarkOf(s.Record().ID, task, obj)
	isContent := task.Role == record.Rendered && !task.IsHandedOver()
	isWritten := isContent && !s.Owners.Adoption.Shares(task.Item, task.Forms, entry, obj)
	if !isWritten || !adopts && !isUnrecorded {
		return nil, nil
	}
	loan, err := s.Live.EndpointOf(task.ID).LoanOf(ctx, adopt.Unstated(task.Manifest, obj), task.Manifest, obj)
	if cluster.LacksRight(err) && task.IsDelegated() {
		// The credentials need not write a controller's workloads, and every default would pass for foreign.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Most charts have a ServiceAccount that is only metadata, and so counts as borrowed. A controller may not get a
	// borrowed object, so without this exception hardly any Helm release could move to one.
	movesToController := task.IsDelegated() && s.Record().Names().IsForeign(obj)
	if len(loan.Foreign) == 0 && (isUnrecorded || movesToController) {
		return nil, nil
	}
	if !adopt.IsBorrowed(&record.Entry{Item: task.Item, Forms: task.Forms, Loan: loan}, obj) {
		return nil, nil
	}
	return loan, nil
}

func hasMarkOf(id string, task *write.Task, obj *unstructured.Unstructured) bool {
	isOwnOrphan := owner.Of(obj) == id && owner.Disclaimer(obj) == owner.Orphaned
	return owner.IsMarked(obj, id) || isOwnOrphan && !task.IsDelegated()
}

// enter puts the loans into the entries of their objects.
func (l loans) enter(inventory *session.Inventory) {
	for id, loan := range l {
		inventory.Update(id, func(entry *record.Entry) {
			entry.Loan = loan
			entry.Borrowed = true
		})
	}
}
