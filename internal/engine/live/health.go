package live

import (
	"context"
	"sync"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// storageClassTime limits the read of a StorageClass, whose context may have no deadline.
const storageClassTime = 30 * time.Second

// HealthOf judges an object of a cluster.
type HealthOf func(cluster string, obj *unstructured.Unstructured) health.Result

// Health returns a judge with these checks beside the built-in rules.
// It asks each cluster at most once what a rule needs to know, under ctx.
func (r Reader) Health(ctx context.Context, healthChecks []spec.HealthCheck) (HealthOf, error) {
	checks, err := health.Compile(healthChecks)
	if err != nil {
		return nil, err
	}
	type class struct{ cluster, name string }
	var answers sync.Map
	return func(cluster string, obj *unstructured.Unstructured) health.Result {
		return health.Of(obj, health.Facts{Checks: checks, BindsOnFirstUse: func(storageClass string) bool {
			ask := sync.OnceValue(func() bool { return r.bindsOnFirstUse(ctx, cluster, storageClass) })
			answer, _ := answers.LoadOrStore(class{cluster, storageClass}, ask)
			return answer.(func() bool)()
		}})
	}, nil
}

// bindsOnFirstUse answers no when it cannot tell, so that the claim is awaited.
func (r Reader) bindsOnFirstUse(ctx context.Context, cluster, storageClass string) bool {
	ctx, cancel := context.WithTimeout(ctx, storageClassTime)
	defer cancel()
	client, err := r.Clusters.Client(ctx, cluster)
	if err != nil {
		return false
	}
	resource, err := client.Resource(ctx, storagev1.SchemeGroupVersion.WithKind("StorageClass"))
	if err != nil {
		return false
	}
	class, _ := client.Get(ctx, resource, "", storageClass)
	return class != nil && class.Object["volumeBindingMode"] == string(storagev1.VolumeBindingWaitForFirstConsumer)
}
