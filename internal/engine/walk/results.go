package walk

import (
	"errors"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// results are the outcomes of the applications and sets so far. They are safe for concurrent use.
type results struct {
	lock     sync.Mutex
	synced   map[string]bool
	failures []*tree.Error
}

func (r *results) add(path string, outcome error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.synced[path] = outcome == nil
	if outcome != nil && !errors.Is(outcome, session.ErrStopped) {
		r.failures = append(r.failures, &tree.Error{Path: path, Err: outcome})
	}
}

func (r *results) isSynced(path string) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.synced[path]
}

func (r *results) hasFailedWithin(path string) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.ContainsFunc(r.failures, func(failure *tree.Error) bool { return record.IsWithin(failure.Path, path) })
}

// err joins the failures. That of the root needs no name, since it is the resource's own.
func (r *results) err(root string) error {
	r.lock.Lock()
	defer r.lock.Unlock()
	var errs []error
	for _, failure := range r.failures {
		if failure.Path == root {
			errs = append(errs, failure.Err)
		} else {
			errs = append(errs, failure)
		}
	}
	return errors.Join(errs...)
}
