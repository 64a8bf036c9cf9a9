// Package direct is the engine that applies trees itself, by server-side apply. Of a tree that is handed over
// it applies only what the controller is given, and has an engine.Controller deliver the rest.
package direct

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// Engine applies trees to a fleet of clusters.
type Engine struct {
	clusters    *cluster.Fleet
	controllers map[spec.Engine]engine.Controller
	// applied holds the instance that this run has applied under each id.
	applied sync.Map
	// tenancies holds, by id, the namespaces in which this run has objects of a resource.
	tenancies sync.Map
	// overviews are by control namespace. They are out of date once the run hasWritten.
	overviews  sync.Map
	hasWritten atomic.Bool
}

var _ engine.Engine = (*Engine)(nil)

// New returns an engine for these clusters.
func New(clusters *cluster.Fleet, controllers map[spec.Engine]engine.Controller) *Engine {
	return &Engine{clusters: clusters, controllers: controllers}
}

// Home identifies the cluster that holds the records.
func (e *Engine) Home(ctx context.Context) (record.Home, error) {
	client, err := e.clusters.Client(ctx, cluster.Home)
	if err != nil {
		return record.Home{}, err
	}
	identity, err := client.Identity(ctx)
	return record.Home{Identity: identity, Host: client.Host}, err
}

func (e *Engine) store(ctx context.Context) (store.Store, error) {
	client, err := e.clusters.Client(ctx, cluster.Home)
	return store.Store{Client: client}, err
}
