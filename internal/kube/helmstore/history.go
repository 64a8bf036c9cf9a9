package helmstore

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// History is what Helm's Secrets said of a release at one moment.
type History struct {
	client *cluster.Client
	query  cluster.Query
	// stored holds the Secrets by name.
	stored map[string]*unstructured.Unstructured
}

// HistoryOf reads the history of a release, which need not exist.
func HistoryOf(ctx context.Context, client *cluster.Client, namespace, name string) (History, error) {
	query := cluster.Query{Resource: cluster.Secrets, Namespace: namespace, Labels: "owner=helm,name=" + name}
	h := History{client: client, query: query, stored: map[string]*unstructured.Unstructured{}}
	secrets, _, err := client.List(ctx, query)
	for i := range secrets {
		h.stored[secrets[i].GetName()] = &secrets[i]
	}
	return h, err
}

// Restore deletes the revisions that have come since, and gives the others their former status. Helm computes its
// next upgrade from the deployed revision, so that has to be the one whose objects run.
func (h History) Restore(ctx context.Context) error {
	secrets, _, err := h.client.List(ctx, h.query)
	for i := 0; i < len(secrets) && err == nil; i++ {
		err = h.restore(ctx, &secrets[i])
	}
	if err != nil {
		return fmt.Errorf("restoring Helm's history in %s: %w", h.query.Namespace, err)
	}
	return nil
}

func (h History) restore(ctx context.Context, live *unstructured.Unstructured) error {
	before := h.stored[live.GetName()]
	if before == nil {
		return h.client.Delete(ctx, cluster.Secrets, live, metav1.DeletePropagationBackground)
	}
	if before.GetResourceVersion() == live.GetResourceVersion() {
		return nil
	}
	next := live.DeepCopy()
	next.SetLabels(before.GetLabels())
	next.Object["data"] = before.Object["data"]
	return h.client.Replace(ctx, cluster.Secrets, live, next)
}
