package direct

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

const (
	madeAnew    = "Some objects will be deleted and made anew"
	willRefuse  = "The cluster would refuse an object"
	serverWarns = "The cluster warns of an object"
)

// check tells what would become of one changed object.
func (v *review) check(ctx context.Context, s *step) {
	live, path := v.live(s), s.Paths[0]
	// A replacement deletes its predecessor's objects first.
	isUpdate := live != nil && s.Role == record.Rendered && (v.PriorID != "" || v.record.Phase() == record.Creating)
	mayRenew := isUpdate && mayMakeAnew(v.applications, s.Item)
	isRenewed := mayRenew && v.applications.IsRecreated(s.Item) && v.entries[s.ID] != nil
	if isRenewed {
		v.note(path, madeAnew, false, "%s changes, and has the sync options Force=true and Replace=true.", s.ID)
	}
	where, isServed := v.survey.where(s.ID)
	if _, isForbidden := v.forbidden.Load(where); !v.DryRun || !isServed || isForbidden || where.query.Resource.APIVersion() != s.APIVersion ||
		v.redefined[definedKind{s.Cluster, s.GroupKind().String()}] {
		return
	}

	isExact, err := v.dryRun(ctx, s, where, live)
	// A placeholder need not be valid where its value is.
	hasPlaceholders := v.Rendering.HasPlaceholders() && s.Templated
	isStandIn := v.entry(s.ID).Shown != nil || hasPlaceholders && (s.GroupKind() == object.Secret || object.HoldsPlaceholder(object.Canonical(s.Manifest)))
	switch fields := cluster.ImmutableFields(err); {
	case err == nil:
	case cluster.LacksRight(err):
		v.forbidden.Store(where, true)
	case len(fields) > 0 && (!isUpdate || isRenewed):
	case len(fields) > 0 && mayRenew && v.applications.Option(s.Item, "Force") == "true":
		v.note(path, madeAnew, false, "%s: %s, and it has the sync option Force=true.", s.ID, immutable(fields))
	case len(fields) > 0:
		// A hook may be there to delete it first.
		v.note(path, willRefuse, !hasPlaceholders && !v.hooked[path], "%s: %s: %s. %s", s.origin, s.ID, immutable(fields), howToMakeAnew(s.Item))
	case cluster.IsMalformed(err) && v.applications.Option(s.Item, "Validate") == "false":
	case cluster.IsMalformed(err) && (!isStandIn || strings.Contains(err.Error(), "not declared")),
		!isStandIn && (apierrors.IsInvalid(err) && isExact || cluster.IsDenied(err)):
		v.note(path, willRefuse, !hasPlaceholders, "%s: %s: %v", s.origin, s.ID, redacted(err, s.Forms, live))
	}
}

// dryRun sends what the apply would. It is not exact if the apply would first take over fields to remove them.
func (v *review) dryRun(ctx context.Context, s *step, where listing, live *unstructured.Unstructured) (isExact bool, err error) {
	request := s.Object().DeepCopy()
	var managedFields []metav1.ManagedFieldsEntry
	if live != nil {
		rules := v.applications.Rules(s.Item)
		if request, managedFields, err = requestOver(s, live, v.entry(s.ID), rules); err != nil {
			return false, err
		}
		request.SetResourceVersion("")
	}
	owner.Mark(request, v.ID)
	ctx = cluster.AsDryRun(ctx)
	if !v.survey.lacksNamespace(s.ID) {
		_, err = where.client.Apply(cluster.WithWarnings(ctx, func(warning string) {
			if !v.Rendering.HasPlaceholders() || !s.Templated {
				v.note(s.Paths[0], serverWarns, false, "%s: %v", s.ID, redacted(errors.New(warning), s.Forms, live))
			}
		}), where.query.Resource, request)
		return managedFields == nil, err
	}
	// Another namespace has the same schemas, and other policies, which no Secret is shown to.
	if s.GroupKind() == object.Secret {
		return false, nil
	}
	request.SetNamespace(metav1.NamespaceDefault)
	if _, err = where.client.Apply(ctx, where.query.Resource, request); err != nil && cluster.IsDenied(err) {
		return false, nil
	}
	return true, err
}
