// Package direct is the engine that applies trees itself, by server-side apply.
package direct

import (
	"context"
	"errors"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// Engine applies trees to a fleet of clusters.
type Engine struct {
	clusters *cluster.Fleet
	// applied holds the instance that this run has applied under each id.
	applied sync.Map
}

var _ engine.Engine = (*Engine)(nil)

// New returns an engine for these clusters.
func New(clusters *cluster.Fleet) *Engine { return &Engine{clusters: clusters} }

// Home identifies the cluster that holds the records.
func (e *Engine) Home(ctx context.Context) (plan.Home, error) {
	client, err := e.clusters.Client(ctx, cluster.Home)
	if err != nil {
		return plan.Home{}, err
	}
	identity, err := client.Identity(ctx)
	return plan.Home{Identity: identity, Host: client.Host}, err
}

func (e *Engine) store(ctx context.Context) (record.Store, error) {
	client, err := e.clusters.Client(ctx, cluster.Home)
	return record.Store{Client: client}, err
}

// How many requests of one resource are under way at once.
const parallelism = 16

// forEach calls do for all items, some at once. One failure does not stop the others,
// since a write that is cut off leaves its outcome unknown.
func forEach[T any](items []T, do func(T) error) error {
	slots := make(chan struct{}, parallelism)
	return forAll(items, func(item T) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		return do(item)
	})
}

// forAll is forEach with all items at once, for work that may wait on each other.
func forAll[T any](items []T, do func(T) error) error {
	var group sync.WaitGroup
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() { errs[i] = do(item) })
	}
	group.Wait()
	return errors.Join(errs...)
}

// notes collects warnings from several goroutines.
type notes struct {
	lock sync.Mutex
	all  []string
}

func (n *notes) add(warning string) {
	n.lock.Lock()
	defer n.lock.Unlock()
	n.all = append(n.all, warning)
}
