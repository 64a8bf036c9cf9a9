package wait

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/diagnose"
)

// group is the targets of one call of Await.
type group struct {
	session *session.Session
	abort   context.CancelFunc
	// changed gets a signal when a target with a status is seen, which starts the grace anew.
	changed chan struct{}

	// lock also covers the fields of the targets.
	lock    sync.Mutex
	pending map[*Target]bool
	failure *Target
}

// see judges a state of a target, and reports whether there is no more to wait for.
func (g *group) see(target *Target, obj *unstructured.Unstructured) bool {
	g.lock.Lock()
	defer g.lock.Unlock()
	if !g.pending[target] {
		return true
	}
	result := target.Judge(obj)
	target.Object = cmp.Or(obj, target.Object)
	target.isUnreported = result == health.Unreported
	if !target.isUnreported {
		select {
		case g.changed <- struct{}{}:
		default:
		}
	}
	if result.Status.IsSettled() {
		delete(g.pending, target)
		g.session.Progress.Await(target.Name, "")
		return true
	}
	// That a failed Job has gone says less than why it failed.
	if obj != nil || g.failure != target {
		target.reason = g.session.Redact(cmp.Or(result.Reason, "not ready"))
	}
	g.report(target, result.Status == health.Degraded)
	return false
}

// report shows why a target is awaited, and ends the wait at the first failure. The caller holds the lock.
func (g *group) report(target *Target, hasFailed bool) {
	reason := target.reason
	if target.cause != "" {
		reason += " (" + target.cause + ")"
	}
	g.session.Progress.Await(target.Name, reason)
	if hasFailed && g.failure == nil {
		g.failure = target
		g.abort()
	}
}

func (g *group) sortedPending() []*Target {
	g.lock.Lock()
	defer g.lock.Unlock()
	return slices.SortedFunc(maps.Keys(g.pending), func(a, b *Target) int { return cmp.Compare(a.Name, b.Name) })
}

// glanceAround glances at the pending targets, a few at a time, until ctx ends.
func (g *group) glanceAround(ctx context.Context, d *diagnoser) {
	next := 0
	for pause := firstGlance; cluster.Pause(ctx, pause) == nil; pause = min(pause+time.Second, rarestGlance) {
		pending := g.sortedPending()
		for range min(len(pending), objectsPerGlance) {
			target := pending[next%len(pending)]
			next++
			cause := d.glanceInTurn(ctx, func() Unready {
				g.lock.Lock()
				defer g.lock.Unlock()
				return target.unready()
			})
			if ctx.Err() != nil {
				return
			}
			g.noteCause(target, cause)
		}
	}
}

func (g *group) noteCause(target *Target, cause diagnose.Cause) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.pending[target] {
		target.cause = cause.Summary
		g.report(target, cause.Fatal)
	}
}
