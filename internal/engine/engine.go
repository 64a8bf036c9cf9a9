// Package engine brings trees into clusters: it observes, reviews, applies, syncs and destroys one resource.
//
// The packages below it are its parts. The two that sync an application, direct and delegate, meet in driver.
package engine

import (
	"context"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/remove"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// Engine serves all resources of one Terraform run. It is safe for concurrent use.
type Engine struct {
	clusters    cluster.Access
	controllers delegate.Controllers

	// instances holds the resource instance that this run has applied under each id.
	instances sync.Map
	tenancies remove.Tenancies
	sharing   live.Sharing
}

// New returns an engine for these clusters.
func New(clusters *cluster.Fleet, controllers delegate.Controllers) *Engine {
	return &Engine{clusters: clusters.Access(), controllers: controllers}
}

// Home identifies the cluster that holds the records.
func (e *Engine) Home(ctx context.Context) (record.Home, error) {
	client, err := e.clusters.Client(ctx, cluster.Home)
	if err != nil {
		return record.Home{}, err
	}
	return client.AsHome(ctx)
}

// records returns the store, for reading. Writes go through a session.Lock.
func (e *Engine) records(ctx context.Context) (store.Store, error) {
	client, err := e.clusters.Client(ctx, cluster.Home)
	return store.Store{Client: client}, err
}

// load returns the record of id, or nil if there is none.
func (e *Engine) load(ctx context.Context, id string) (*record.Record, error) {
	records, err := e.records(ctx)
	if err != nil {
		return nil, err
	}
	return records.Load(ctx, id)
}

// lock ends the sharing of reads, and calls session.Acquire. The caller must End the lock, even after an error.
func (e *Engine) lock(ctx context.Context, report Progress, ids ...string) (context.Context, *session.Lock, error) {
	e.sharing.End()
	return session.Acquire(ctx, e.clusters, report, ids...)
}

func readerFor(clusters cluster.Access, engine spec.Engine) live.Reader {
	return live.Reader{Clusters: clusters.For(engine)}
}
