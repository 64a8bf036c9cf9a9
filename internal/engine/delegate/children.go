package delegate

import (
	"context"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// children are the applications directly below one that is being delivered. Its zero value has none.
type children struct {
	parent string
	waves  [][]string
	// syncs are by path. Each syncs its child once, and returns that outcome ever after.
	syncs map[string]func() error
	early sync.WaitGroup
}

func newChildren(ctx context.Context, attempt walk.Attempt, applications record.Applications) *children {
	c := &children{
		parent: attempt.Path,
		waves:  order.Group(attempt.Children, func(path string) int { return applications[path].Wave }),
		syncs:  map[string]func() error{},
	}
	for _, path := range attempt.Children {
		c.syncs[path] = sync.OnceValue(func() error { return attempt.SyncChild(ctx, path, attempt.Awaited) })
	}
	return c
}

// startEarly starts on a child for which the parent's own sync waits. syncAll reports its outcome.
func (c *children) startEarly(name string) {
	if start := c.syncs[c.parent+"/"+name]; start != nil {
		c.early.Go(func() { _ = start() })
	}
}

// syncAll syncs the children wave by wave.
func (c *children) syncAll() error {
	for _, wave := range c.waves {
		if parallel.All(wave, func(path string) error { return c.syncs[path]() }) != nil {
			return session.ErrStopped
		}
	}
	return nil
}
