package adopt

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// An adopted object is borrowed if it is only partly the resource's. It is never deleted, but given back.

// Adopts reports whether applying item over live, which may be nil, takes an object that the resource has not made.
// entry is what the record has of it, and may be empty. What the resource was moved from counts as its own.
func (p Policy) Adopts(item record.Item, entry *record.Entry, live *unstructured.Unstructured) bool {
	isControllers := item.IsHandedOver() || spec.IsNodeKind(item.GroupKind())
	if live == nil || item.Role != record.Rendered || isControllers {
		return false
	}
	if p.Predecessor.Has(live) {
		return false
	}
	if owner.IsNamespaceDefault(item.ID) && !item.IsDelegated() {
		return !p.Names.Owns(live, entry.UID)
	}
	withoutAdopting := Policy{Names: p.Names, ControllerNames: p.ControllerNames}
	return withoutAdopting.checkMarks(item, entry, live) != nil
}

// Unstated returns the fields that someone has set in live and that manifest lacks, outside metadata and status.
// Some may be defaults, which a server counts to whoever has created or updated an object.
func Unstated(manifest map[string]any, live *unstructured.Unstructured) []field.Path {
	set := fieldsOf(live, func(entry metav1.ManagedFieldsEntry) bool {
		return !owner.IsProviderApply(entry) && !slices.Contains(kubernetesManagers, entry.Manager)
	})
	// The server tracks no field of some objects, nor the data that it makes of a Secret's stringData.
	if len(live.GetManagedFields()) == 0 || object.KindOf(live) == object.Secret {
		set.AddAll(nil, live.Object)
	}
	ours := fieldsOf(live, owner.IsProviderApply)
	return slices.DeleteFunc(set.Leaves(), func(path field.Path) bool {
		if slices.Contains(outsideContent, path[0]) || slices.Contains(incidental, path.Last()) {
			return true
		}
		_, isReplaced := ours.At(path)
		return isReplaced || !isUnstated(path, manifest, live)
	})
}

var (
	// kubernetesManagers fill in what follows from other objects, such as the volume of a claim.
	kubernetesManagers = []string{"kube-controller-manager", "kube-scheduler", "k3s"}
	outsideContent     = field.Names("apiVersion", "kind", "metadata", "status")
	// incidental fields are set on an object for its own sake, and are worth nothing without it.
	incidental = field.Names("caBundle", "kubectl.kubernetes.io/restartedAt")
)

func isUnstated(path field.Path, manifest map[string]any, live *unstructured.Unstructured) bool {
	value, _ := path.Get(live.Object)
	_, isStated := path.Get(manifest)
	return value != nil && !isStated
}

// fieldsOf returns the fields that the selected managers hold.
func fieldsOf(live *unstructured.Unstructured, selects func(metav1.ManagedFieldsEntry) bool) field.Set {
	return field.HeldBy(live.GetManagedFields(), selects)
}

// Without returns a copy of live that lacks the unstated fields, each with as much around it as manifest lacks too.
// The fields that a server puts back into that copy are defaults.
func Without(
	unstated []field.Path, manifest map[string]any, live *unstructured.Unstructured,
) *unstructured.Unstructured {
	bare := live.DeepCopy()
	for _, path := range unstated {
		for len(path) > 1 && isUnstated(path.Parent(), manifest, live) {
			path = path.Parent()
		}
		path.Remove(bare.Object)
	}
	return bare
}

// LoanOf returns the loan of an object that is being adopted. defaulted is the server's answer to Without,
// or nil if the server has refused that.
func LoanOf(unstated []field.Path, live, defaulted *unstructured.Unstructured) *record.Loan {
	loan := &record.Loan{Before: object.WithoutServerState(live).Object}
	for _, path := range unstated {
		value, _ := path.Get(live.Object)
		var byDefault any
		if defaulted != nil {
			byDefault, _ = path.Get(defaulted.Object)
		}
		if !reflect.DeepEqual(value, byDefault) {
			loan.Foreign = append(loan.Foreign, path)
		}
	}
	return loan
}

// IsBorrowed reports whether an entry's object is borrowed now: it still has a foreign field, its source states
// only metadata, or Kubernetes has made it. Where that cannot be told any more, the last answer holds.
func IsBorrowed(entry *record.Entry, live *unstructured.Unstructured) bool {
	if entry.Loan == nil || entry.Manifest == nil || live == nil {
		return entry.Borrowed
	}
	if owner.IsNamespaceDefault(entry.ID) || statesOnlyMetadata(entry.Manifest) {
		return true
	}
	// The fields of another version may have other names.
	isComparable := live.GetAPIVersion() == entry.Loan.Before["apiVersion"]
	return slices.ContainsFunc(entry.Loan.Foreign, func(path field.Path) bool {
		return !isComparable || isUnstated(path, entry.Manifest, live)
	})
}

func statesOnlyMetadata(manifest map[string]any) bool {
	for name, value := range manifest {
		if !slices.Contains(outsideContent, field.Name(name)) && !field.IsEmpty(value) {
			return false
		}
	}
	return true
}

// CheckDelegable refuses to hand a borrowed object to a controller that would one day delete it whole.
func CheckDelegable(item record.Item, loan *record.Loan, applications record.Applications) error {
	isDeleted := func(isDestroy bool) bool {
		return prune.Situation{Applications: applications, Destroy: isDestroy}.DecideOne(item).Action == prune.Delete
	}
	if !isDeleted(true) && !isDeleted(false) {
		return nil
	}
	part := "only part of it"
	if loan != nil && len(loan.Foreign) > 0 {
		part = "not its " + loan.Foreign[0].String()
	}
	err := fmt.Errorf("%s was there before, and the source states %s. %s would delete it whole when it leaves",
		item.ID, part, item.AppliedBy.Title())
	return hint.With(err, "Nothing was changed. State all of it, use the direct engine, or annotate it to stay: "+
		"argocd.argoproj.io/sync-options: Prune=false,Delete=false for Argo CD, and for Flux "+
		"kustomize.toolkit.fluxcd.io/prune: disabled or, in a chart, helm.sh/resource-policy: keep.")
}

// CheckRecreatable refuses to delete a borrowed object in order to make it again from forms.
func CheckRecreatable(entry record.Entry, forms record.Forms, live *unstructured.Unstructured) error {
	entry.Forms = forms
	if !IsBorrowed(&entry, live) {
		return nil
	}
	err := errors.New("it is only partly this resource's, and would lose its other fields if it were re-created")
	return hint.With(err, "Nothing of it was deleted. State all of it in the source, or delete it yourself.")
}
