package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// scopes says whether a kind is namespaced. It finds the kind in the cluster, or among the CRDs of the run's other
// resources.
type scopes struct {
	run *Run
	// resource is the id of the resource that asks.
	resource string
	// promised are the resource's api_versions.
	promised []string
	// unreached are the clusters that only a controller connects to.
	unreached []string
}

func (s scopes) IsNamespaced(ctx context.Context, name string, kind schema.GroupVersionKind) (bool, error) {
	if slices.Contains(s.unreached, name) {
		return offlineScopes{}.IsNamespaced(ctx, name, kind)
	}
	client, err := s.run.Clusters.Client(ctx, name)
	if err != nil {
		return false, err
	}
	if definition, found := s.run.arrivals.find(name, kind); found {
		return definition.Namespaced, nil
	}
	// Another provider may have installed the kind earlier in this apply.
	served, err := client.FreshResource(ctx, kind, time.Now())
	if !errors.Is(err, cluster.ErrNotServed) {
		// The kind may arrive between the second plan and its apply, which have to agree.
		return served.Namespaced || s.run.outlook.hasMissed(s.resource, name, kind.GroupKind()), err
	}
	definition, found, mayArrive := s.run.arrivals.await(ctx, name, kind)
	if found {
		return definition.Namespaced, nil
	}
	groupVersion := kind.GroupVersion().String()
	isPromised := slices.Contains(s.promised, groupVersion) || slices.Contains(s.promised, groupVersion+"/"+kind.Kind)
	isNamespaced := true
	if versions, _ := client.Versions(ctx, kind.GroupKind()); len(versions) > 0 {
		isNamespaced = versions[0].Namespaced
	} else {
		s.run.outlook.noteMissed(s.resource, name, kind.GroupKind())
	}
	isExpected := isPromised || mayArrive
	if isExpected && s.run.IsApplying() {
		// A controller may be about to make the CRD. The write waits for it, and the record gets the true scope.
		return isNamespaced, nil
	}
	if isExpected {
		return false, hint.With(fmt.Errorf("the kind %s of %s %w", kind.Kind, groupVersion, cluster.ErrPending),
			"Add whatever installs its CRD to depends_on.")
	}
	return false, unknownKind(ctx, client, kind)
}

func unknownKind(ctx context.Context, client *cluster.Client, kind schema.GroupVersionKind) error {
	unknown := fmt.Errorf("%w %s in %s", tree.ErrUnknownKind, kind.Kind, kind.GroupVersion())
	served, _ := client.Versions(ctx, kind.GroupKind())
	var versions []string
	for _, version := range served {
		versions = append(versions, version.APIVersion())
	}
	if len(versions) > 0 {
		return hint.With(unknown, "Change apiVersion to one that it serves: %s.", strings.Join(versions, ", "))
	}
	return hint.With(unknown, "Check the spelling of apiVersion and kind. "+
		"If another resource installs its CRD in this apply, add that one to depends_on and, "+
		"unless that CRD is in the sources of this provider, add %q to api_versions. "+
		"If an earlier wave does, give the object the sync option SkipDryRunOnMissingResource=true.",
		kind.GroupVersion().String())
}

// clusterScoped are the kinds of Kubernetes itself that have no namespace.
var clusterScoped = []string{
	"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
	"ClusterTrustBundle", "CustomResourceDefinition", "DeviceClass", "DeviceTaintRule", "FlowSchema", "IPAddress",
	"IngressClass", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
	"Namespace", "Node", "PersistentVolume", "PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration",
	"ResourceSlice", "RuntimeClass", "ServiceCIDR", "StorageClass", "StorageVersionMigration",
	"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	"VolumeAttachment", "VolumeAttributesClass",
}

// offlineScopes asks no cluster. It takes a kind that it does not know to be namespaced, as Argo CD does.
type offlineScopes struct{}

func (offlineScopes) IsNamespaced(_ context.Context, _ string, kind schema.GroupVersionKind) (bool, error) {
	return !object.IsBuiltIn(kind.Group) || !slices.Contains(clusterScoped, kind.Kind), nil
}

// servedScopes waits for no other resource's CRD. It takes a kind that is not served to be namespaced:
// the last sync had no such object, so the render has changed either way.
type servedScopes struct{ clusters *cluster.Fleet }

func (s servedScopes) IsNamespaced(ctx context.Context, name string, kind schema.GroupVersionKind) (bool, error) {
	client, err := s.clusters.Client(ctx, name)
	if err != nil {
		return false, err
	}
	served, err := client.Resource(ctx, kind)
	if errors.Is(err, cluster.ErrNotServed) {
		return true, nil
	}
	return served.Namespaced, err
}

// recordedScopes asks no cluster, and does not guess. It knows the kinds of the record and those of Kubernetes itself.
type recordedScopes struct{ items []record.Item }

func (s recordedScopes) IsNamespaced(ctx context.Context, name string, kind schema.GroupVersionKind) (bool, error) {
	for _, item := range s.items {
		if item.ID.Cluster == name && item.ID.GroupKind() == kind.GroupKind() {
			return item.ID.Namespace != "", nil
		}
	}
	if scheme.Scheme.Recognizes(kind) || kind.GroupKind() == object.CRD {
		return offlineScopes{}.IsNamespaced(ctx, name, kind)
	}
	return false, fmt.Errorf("the scope of the kind %s %w", kind.Kind, cluster.ErrPending)
}
