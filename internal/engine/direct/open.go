package direct

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// openRecord returns the record that an apply continues, or a new one. It writes nothing.
func openRecord(ctx context.Context, store record.Store, request engine.Apply) (*record.Record, error) {
	existing, err := store.Load(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	if existing != nil && !mayContinue(existing, request) {
		return nil, hint.With(fmt.Errorf("the cluster already has an application %s, of another resource or state", request.ID),
			"Give this one another name, or bring that one into this state: terraform import <address> %s", request.ID)
	}
	rec := existing
	// A record under the new id that is already ours is that of an interrupted rename.
	if renaming := request.PriorID != "" && request.PriorID != request.ID; renaming && (existing == nil || existing.Instance != request.Instance) {
		former, err := store.Load(ctx, request.PriorID)
		if err != nil {
			return nil, err
		}
		if former != nil && former.Instance == request.Instance {
			rec = former.Renamed(request.ID)
		}
	}
	if rec == nil {
		rec = &record.Record{ID: request.ID}
	}
	rec.Instance = request.Instance
	return rec, nil
}

// mayContinue reports whether a stored record is the requesting resource's own. A create
// also takes one that never finished, and one that a run made from the same
// configuration and was killed before Terraform had saved its state.
func mayContinue(existing *record.Record, request engine.Apply) bool {
	if existing.Instance == request.Instance {
		return true
	}
	return request.PriorID == "" && (existing.Applies == 0 || existing.Applies == 1 && existing.Spec == request.Spec)
}

// discoverAll makes sure that the clusters of items are known afresh if they lack a
// kind. It also fixes their capabilities for the run, before the first write.
func (e *Engine) discoverAll(ctx context.Context, items []record.Item) error {
	started := time.Now()
	for _, item := range items {
		client, err := e.clusters.Client(item.Cluster)
		if err != nil {
			return err
		}
		if _, err := client.Resource(ctx, item.GroupVersionKind()); err != nil {
			if err := client.Rediscover(ctx, started); err != nil {
				return err
			}
		}
	}
	return nil
}

// saveFirst stores a record, and makes its namespace if that is missing.
func saveFirst(ctx context.Context, store record.Store, rec *record.Record) error {
	err := store.Save(ctx, rec)
	if !apierrors.IsNotFound(err) {
		return err
	}
	namespace, _ := record.SplitID(rec.ID)
	if _, err := store.Client.Create(ctx, cluster.Namespaces, implicitNamespace(namespace)); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating the control namespace: %w", err)
	}
	return store.Save(ctx, rec)
}

func implicitNamespace(name string) *unstructured.Unstructured {
	namespace := &unstructured.Unstructured{}
	namespace.SetAPIVersion(cluster.Namespaces.APIVersion())
	namespace.SetKind(cluster.Namespaces.Kind)
	namespace.SetName(name)
	namespace.SetAnnotations(map[string]string{owner.HoldKey: owner.Implicit})
	return namespace
}
