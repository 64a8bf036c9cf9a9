package live

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// LoanOf returns the loan of an object whose manifest lacks some fields. A dry run tells which of those are defaults.
func (at Endpoint) LoanOf(
	ctx context.Context, unstated []field.Path, manifest map[string]any, obj *unstructured.Unstructured,
) (*record.Loan, error) {
	if len(unstated) == 0 {
		return adopt.LoanOf(nil, obj, nil), nil
	}
	defaulted, err := at.Client.DryRun().Replace(ctx, at.Resource, obj, adopt.Without(unstated, manifest, obj))
	if err != nil && !cluster.RefusesContent(err) {
		return nil, err
	}
	return adopt.LoanOf(unstated, obj, defaulted), nil
}

// TraceLoan returns the loan of an object that an earlier version of the provider has partly adopted, and whose
// record does not say so. It returns nil for any other object.
func (at Endpoint) TraceLoan(
	ctx context.Context, rec *record.Record, entry *record.Entry, obj *unstructured.Unstructured,
) (*record.Loan, error) {
	if rec.KnowsLoans || !mayLackLoan(entry) || entry.Manifest == nil {
		return nil, nil
	}
	traces := adopt.TracesOf(entry, obj, rec.Stored.Created)
	traced := &record.Loan{Before: map[string]any{"apiVersion": obj.GetAPIVersion()}, IsTraced: true}
	if len(traces.Unstated) > 0 {
		loan, err := at.LoanOf(ctx, traces.Unstated, entry.Manifest, obj)
		if err != nil {
			return nil, err
		}
		traced.Foreign = loan.Foreign
	}
	if !traces.IsBorrowed && len(traced.Foreign) == 0 {
		return nil, nil
	}
	return traced, nil
}

func mayLackLoan(entry *record.Entry) bool {
	isContent := entry.Role == record.Rendered && !entry.IsHandedOver()
	return isContent && !entry.IsDelegated() && entry.Loan == nil
}

var errUntraced = errors.New("the object cannot be compared with its manifest")

// TraceLoans adds the loans to a record that an earlier version of the provider wrote. The record knows its loans once
// that has worked for every object. A failure is no error, since each deletion traces its object until then.
func (s *Snapshot) TraceLoans(ctx context.Context, rec *record.Record) {
	if rec.KnowsLoans {
		return
	}
	err := parallel.All(rec.Entries, func(entry *record.Entry) error {
		obj := s.Get(entry.ID)
		switch {
		case !mayLackLoan(entry):
			return nil
		case entry.Manifest == nil || s.IsUnreadable(entry.ID):
			return errUntraced
		case obj == nil:
			return nil
		}
		loan, err := s.EndpointOf(entry.ID).TraceLoan(ctx, rec, entry, obj)
		if loan != nil {
			entry.Loan = loan
			entry.Borrowed = true
		}
		return err
	})
	rec.KnowsLoans = err == nil
}
