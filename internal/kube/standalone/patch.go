package standalone

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/patch"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Patch is what a resource remembers of the fields that it has set in another's object.
type Patch struct {
	patch.Applied
	// UID is that of the object. Another object of its name has none of the patch.
	UID types.UID `json:"uid"`
	// IsBeforeInCluster reports that Before holds a Secret's data. Since state must not, it is in a Secret beside
	// the patched one.
	IsBeforeInCluster bool `json:"beforeInCluster,omitempty"`
}

// ErrBeforeLost means that the earlier values of a patched Secret can no longer be read.
var ErrBeforeLost = errors.New("the Secret that kept their earlier values has gone")

// Apply sets the fields of manifest in live, after it has let go of those that manifest no longer has.
// It fails with a conflict if live is no longer current.
func (p Patch) Apply(ctx context.Context, live *control.Object, manifest *unstructured.Unstructured) (Patch, error) {
	if p.UID != live.GetUID() {
		p = Patch{Applied: patch.Applied{Manager: patch.NewManager()}, UID: live.GetUID()}
	}
	last, err := p.load(ctx, live)
	if err != nil {
		return p, err
	}
	request := manifest.DeepCopy()
	request.SetNamespace(live.GetNamespace())
	// Without these, an apply would create the object if it had gone, or miss a rival that has just come.
	request.SetUID(live.GetUID())
	request.SetResourceVersion(live.GetResourceVersion())
	preview, err := live.Client.DryRun().ApplyAs(ctx, p.Manager, live.Resource, request)
	if err != nil {
		return p, err
	}
	fields := drift.AcceptAs(p.Manager, manifest.Object, preview).Fields
	if err := patch.CheckFree(p.Manager, fields, live.Unstructured); err != nil {
		return p, err
	}
	next := p
	next.Manifest = manifest.Object
	next.Before = last.BeforeOf(fields, live.Unstructured)
	if last.Drops(fields) {
		err := live.Client.Replace(ctx, live.Resource, live.Unstructured, last.LetGo(fields, live.Unstructured))
		if err != nil {
			return p, err
		}
		request.SetResourceVersion("")
	}
	if next, err = next.store(ctx, live); err != nil {
		return p, err
	}
	answer, err := live.Client.ApplyAs(ctx, p.Manager, live.Resource, request)
	if err != nil {
		return p, err
	}
	next.Baseline = *drift.AcceptAs(p.Manager, manifest.Object, answer)
	return next, nil
}

// Undo lets go of all the patch's fields. It fails with a conflict if live is no longer current.
func (p Patch) Undo(ctx context.Context, live *control.Object) error {
	if p.UID != live.GetUID() {
		return nil
	}
	last, err := p.load(ctx, live)
	if err != nil {
		return err
	}
	err = live.Client.Replace(ctx, live.Resource, live.Unstructured, last.LetGo(nil, live.Unstructured))
	if err != nil || !p.IsBeforeInCluster {
		return err
	}
	keeper, err := live.Client.Get(ctx, cluster.Secrets, live.GetNamespace(), p.Manager)
	if keeper == nil {
		return err
	}
	return live.Client.Delete(ctx, cluster.Secrets, keeper, metav1.DeletePropagationBackground)
}

const beforeKey = "before"

// load returns the last apply with its Before.
func (p Patch) load(ctx context.Context, live *control.Object) (patch.Applied, error) {
	if !p.IsBeforeInCluster {
		return p.Applied, nil
	}
	keeper, err := live.Client.Get(ctx, cluster.Secrets, live.GetNamespace(), p.Manager)
	if err != nil {
		return p.Applied, err
	}
	if keeper == nil || json.Unmarshal([]byte(spec.SecretValue(keeper, beforeKey)), &p.Before) != nil {
		return p.Applied, ErrBeforeLost
	}
	return p.Applied, nil
}

// store moves a Before that holds a Secret's data into the cluster. That Secret goes when the patched one does.
func (p Patch) store(ctx context.Context, live *control.Object) (Patch, error) {
	holdsSecret := object.KindOf(live.Unstructured) == object.Secret && len(object.Map(p.Before, "data")) > 0
	if !holdsSecret && !p.IsBeforeInCluster {
		return p, nil
	}
	keeper := Secret{Namespace: live.GetNamespace(), Name: p.Manager}.Object()
	keeper.Object["data"] = map[string]any{
		beforeKey: base64.StdEncoding.EncodeToString([]byte(object.Canonical(p.Before))),
	}
	keeper.SetOwnerReferences([]metav1.OwnerReference{
		{APIVersion: "v1", Kind: object.Secret.Kind, Name: live.GetName(), UID: live.GetUID()},
	})
	if _, err := live.Client.Apply(ctx, cluster.Secrets, keeper); err != nil {
		return p, fmt.Errorf("keeping its earlier values in a Secret beside it: %w", err)
	}
	p.Before = nil
	p.IsBeforeInCluster = true
	return p, nil
}
