package write

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/intent"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// WithHolder adds to a refusal the Service that has the node port or the address which a task asks for.
// The server does not name it. resourceID is that of the resource which has the task.
func WithHolder(ctx context.Context, client *cluster.Client, task *Task, resourceID string, refusal error) error {
	if !cluster.IsAllocated(refusal) {
		return refusal
	}
	const takeAnother = "Choose another, or leave it out to get a free one."
	holder, value := holderOf(ctx, client, task)
	if holder == nil {
		return hint.With(refusal, "Another Service has it. %s", takeAnother)
	}
	refusal = fmt.Errorf("%s has %v: %w", object.IDOf(task.Cluster, holder), value, refusal)
	if owner.Of(holder) != resourceID {
		return hint.With(refusal, takeAnother)
	}
	return hint.With(refusal, "That Service is this resource's own, and a Service that leaves the source is pruned only "+
		"after the new objects are ready. Keep its name, or take it or its port out of the source in one apply, "+
		"and add the new one in the next.")
}

// holderOf returns nil if the credentials can see no such Service.
func holderOf(ctx context.Context, client *cluster.Client, task *Task) (holder *unstructured.Unstructured, value any) {
	resource, err := client.Resource(ctx, task.GroupVersionKind())
	if err != nil {
		return nil, nil
	}
	services, _, err := client.List(ctx, cluster.Query{Resource: resource})
	if err != nil {
		services, _, _ = client.List(ctx, cluster.Query{Resource: resource, Namespace: task.Namespace})
	}
	for _, service := range services {
		value := intent.SharedAllocation(task.Object(), &service)
		if value != nil && object.IDOf(task.Cluster, &service) != task.ID {
			return &service, value
		}
	}
	return nil, nil
}
