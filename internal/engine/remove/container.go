package remove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// whyContainerStays returns the reason not to delete a Namespace or a CRD, or "".
func (r Remover) whyContainerStays(
	ctx context.Context, situation prune.Situation, container record.Item,
	client *cluster.Client, obj *unstructured.Unstructured,
) string {
	rec := r.Session.Record()
	isRollback := situation.Undo != nil
	if tenant := r.Tenancies.otherTenant(rec.ID, container.ID); isRollback && tenant != "" {
		return tenant + " uses it"
	}
	if reason := r.whyCRDIsNeeded(ctx, container); reason != "" {
		return reason
	}
	contents, err := contentsOf(ctx, client, obj)
	if err != nil {
		return fmt.Sprintf("what it holds cannot be checked (%v)", err)
	}
	isUnasked := isRollback && prune.IsGuarded(container, rec.Applications.Nearest(container.Path()).Policy)
	for _, content := range contents {
		if reason := whyContentStays(rec.Names(), content, isUnasked); reason != "" {
			return fmt.Sprintf("it holds %s, which %s", object.IDOf(container.Cluster, content), reason)
		}
	}
	return ""
}

// whyCRDIsNeeded returns the reason not to delete a CRD that other releases may share, or "".
func (r Remover) whyCRDIsNeeded(ctx context.Context, container record.Item) string {
	if container.GroupKind() != object.CRD {
		return ""
	}
	rec := r.Session.Record()
	var others []*record.Record
	home, err := r.Session.Reader.Clusters.Client(ctx, cluster.Home)
	if err == nil {
		others, err = store.Store{Client: home}.List(ctx, rec.ControlNamespace())
	}
	if err != nil {
		return fmt.Sprintf("it cannot be checked whether another application has it too (%v)", err)
	}
	for _, other := range others {
		entry := other.EntriesByID()[container.ID]
		if entry != nil && entry.IsSharedCRD() && !slices.Contains(rec.Names(), other.ID) {
			return other.ID + " has it too"
		}
	}
	return ""
}

// whyContentStays says why an object must not go with its Namespace or CRD, as the end of a sentence, or returns "".
// isUnasked reports a rollback that deletes without the policy's consent, and so only what is all its own.
func whyContentStays(names owner.Names, content *unstructured.Unstructured, isUnasked bool) string {
	switch {
	case content.GetDeletionTimestamp() != nil:
		return ""
	case names.IsForeign(content):
		return "is another application's"
	case owner.Disclaimer(content) == owner.Orphaned:
		return "was left in the cluster earlier"
	case prune.IsKept(object.MarkersOf(content)):
		return "is marked to be kept"
	case isUnasked && owner.IsSomeonesWork(content):
		return "someone else has made"
	}
	return ""
}

// contentsOf lists what deleting a Namespace or a CRD would delete.
func contentsOf(
	ctx context.Context, client *cluster.Client, container *unstructured.Unstructured,
) (contents []*unstructured.Unstructured, err error) {
	var resources []cluster.Resource
	var namespace string
	if object.KindOf(container) == object.Namespace {
		namespace = container.GetName()
		resources, err = client.NamespacedResources(ctx)
	} else {
		resources, err = definedBy(container)
	}
	if err != nil {
		return nil, err
	}
	var lock sync.Mutex
	err = parallel.Each(resources, func(resource cluster.Resource) error {
		items, err := client.ListMetadata(ctx, cluster.Query{Resource: resource, Namespace: namespace})
		lock.Lock()
		defer lock.Unlock()
		contents = append(contents, items...)
		return err
	})
	return contents, err
}

// definedBy returns where a CRD's instances are. Discovery may be older than the CRD, and would then find none.
func definedBy(crd *unstructured.Unstructured) ([]cluster.Resource, error) {
	fields := object.Map(crd.Object, "spec")
	versions := object.Maps(fields["versions"])
	served := slices.IndexFunc(versions, func(version map[string]any) bool { return version["served"] == true })
	if served < 0 {
		return nil, errors.New("it serves no version")
	}
	return []cluster.Resource{{
		Kind: object.String(fields, "names", "kind"),
		GroupVersionResource: schema.GroupVersionResource{
			Group:    object.String(fields, "group"),
			Version:  object.String(versions[served], "name"),
			Resource: object.String(fields, "names", "plural"),
		},
	}}, nil
}
