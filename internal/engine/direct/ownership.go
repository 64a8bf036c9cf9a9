package direct

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// checkOwner refuses to write over live, which is nil if the object does not exist.
func (a *applier) checkOwner(s *step, live *unstructured.Unstructured) error {
	if s.Manifest == nil || a.predecessor.Has(live) {
		return nil
	}
	return checkStep(a.record.Names(), a.deliverers, a.adoption, s, live, a.entry(s.ID))
}

// checkStillFree refuses an object that another application has made since the survey, whatever adopt says: a
// rollback would delete it as new. One without an owner is a controller's answer to an earlier wave, as a default service account is.
func (a *applier) checkStillFree(ctx context.Context, client *cluster.Client, resource cluster.Resource, s *step) error {
	live, err := client.Get(ctx, resource, s.Namespace, s.Name)
	if live == nil || !a.record.Names().IsForeign(live) || owner.IsFree(live) {
		return err
	}
	return hint.With(fmt.Errorf("it was made while this apply waited, and %s", owner.Describe(live)), "Plan again.")
}

// checkStep refuses an object of someone else's, whoever is to apply it.
func checkStep(names owner.Names, deliverers map[string]bool, adoption adopt.Mode, s *step, live *unstructured.Unstructured, entry *record.Entry) error {
	switch {
	case live == nil || adoption == adopt.Bootstrap:
		return nil
	case s.IsDelegated() || entry.IsDelegated():
		return checkDelegated(names, deliverers, adoption, s.ID, live, entry)
	case s.HandedTo != spec.Direct && owner.SetOf(live) != "":
		return generatedError(s.ID, live)
	}
	return checkOwner(names, adoption, s.ID, live, entry.UID)
}

// checkAdoption refuses an object of a controller's that cannot be taken over safely.
func checkAdoption(t *tree.Tree, names owner.Names, s *step, live *unstructured.Unstructured, entry *record.Entry) error {
	if live == nil || s.HandedTo == spec.Direct || names.Owns(live, entry.UID) {
		return nil
	}
	return handover.CheckAdoption(t, s.Manifest, live)
}

// checkDelegated goes by the controller's marks, since such an object has none of the provider's.
func checkDelegated(names owner.Names, deliverers map[string]bool, adoption adopt.Mode, id object.ID, live *unstructured.Unstructured, entry *record.Entry) error {
	tool, name := owner.Deliverer(live)
	// Outside Argo CD's own namespace, an application's name has that of its namespace before it.
	name = name[strings.LastIndex(name, "_")+1:]
	switch {
	case tool != owner.HelmRelease && deliverers[name]:
		return nil
	case owner.SetOf(live) != "":
		return generatedError(id, live)
	case entry.IsDelegated() && !spec.IsNodeKind(id.GroupKind()), name == "" && owner.Of(live) == "" && (prune.IsContainer(id) || entry.Paths != nil):
		return nil
	}
	return checkOwner(names, adoption, id, live, entry.UID)
}

func generatedError(id object.ID, live *unstructured.Unstructured) error {
	return hint.With(fmt.Errorf("%s exists and %s", id, owner.Describe(live)), "That set would undo any change of it. Give this one another name, or take it out of the set first.")
}

// deliverersOf returns the names that a controller's marks may have on the objects of a record and of a tree.
func deliverersOf(rec *record.Record, t *tree.Tree) map[string]bool {
	names := map[string]bool{}
	if rec.Engine == spec.Direct && t.Root.Engine == spec.Direct {
		return names
	}
	for _, item := range slices.Concat(rec.Items(), plan.TargetOf(t, nil, nil).Items) {
		if item.HandedTo != spec.Direct || item.IsDelegated() && spec.IsNodeKind(item.GroupKind()) {
			names[item.Name] = true
		}
	}
	return names
}

func checkOwner(names owner.Names, adoption adopt.Mode, id object.ID, live *unstructured.Unstructured, recorded types.UID) error {
	if live == nil || adoption == adopt.All || names.MayWrite(live, recorded) {
		return nil
	}
	err := fmt.Errorf("%s exists and %s", id, owner.Describe(live))
	switch {
	case adoption == adopt.Nothing:
		return hint.With(err, "Remove the object from one of the two, or set adopt = true to take it over.")
	case live.GetUID() == recorded && owner.Disclaimer(live) == "":
		return hint.With(err, "That resource has taken it from this one, and the two would take turns for ever. Remove it from one of them. "+
			"To take it back, remove its annotation %s.", owner.Key)
	}
	return nil
}

// mark gives live the resource's id, which a rename has changed, and a hold. It changes nothing else.
func (o *operation) mark(ctx context.Context, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured, hold string) error {
	id := o.record.ID
	if owner.Of(live) == id && owner.Disclaimer(live) == hold {
		return nil
	}
	patch := cluster.MetadataPatch{
		UID:         live.GetUID(),
		Labels:      map[string]string{owner.Key: owner.Hash(id)},
		Annotations: map[string]*string{owner.Key: &id},
	}
	if hold != "" {
		patch.Annotations[owner.DisclaimerKey] = &hold
	}
	return o.unlessTaken(ctx, client, resource, live, func(_ *unstructured.Unstructured, version string) error {
		patch.ResourceVersion = version
		_, err := client.PatchMetadata(ctx, resource, live, patch)
		return err
	})
}
