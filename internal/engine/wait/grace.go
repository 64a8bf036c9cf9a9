package wait

import (
	"context"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
)

// grace is how long a wait goes on for objects on which no operator has reported, once nothing else is pending.
// Their operator may come in a later wave, so they must not hold the apply up.
var grace = pace.Wait(10 * time.Second)

// endAfterGrace ends the wait when only unreported targets are pending, and no target has changed for the length
// of the grace. So an operator of the same wave has had time to start, and a busy one to get to each object.
func (g *group) endAfterGrace(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.changed:
		case <-time.After(graceWithin(ctx)):
			g.passUnreported()
		}
	}
}

// graceWithin leaves time for the rest of an apply whose timeout is near.
func graceWithin(ctx context.Context) time.Duration {
	deadline, isLimited := ctx.Deadline()
	if !isLimited {
		return grace
	}
	return min(grace, max(time.Until(deadline)/2, grace/20))
}

// passUnreported ends the wait with a warning for each pending target, unless one of them has a status.
func (g *group) passUnreported() {
	g.lock.Lock()
	defer g.lock.Unlock()
	for target := range g.pending {
		if !target.isUnreported {
			return
		}
	}
	for target := range g.pending {
		g.session.Warnings.Addf(warncode.NoOperatorStatus.Label(
			"No operator has reported on %s, so the apply went on without knowing whether it works. "+
				"Check that its operator runs. To wait longer, add its kind to health_checks."), target.Name)
		g.session.Progress.Done(target.Name)
	}
	clear(g.pending)
	g.abort()
}
