package lifecycle

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// siblingGrace is how long a plan waits to hear of a resource that Terraform works on side by side with it.
const siblingGrace = time.Second

// dependence says why the objects are known only once other resources have been applied, or returns "".
// rendering is nil if the render has failed with renderErr.
func (p planning) dependence(ctx context.Context, prior plan.State, rendering *plan.Rendering, renderErr error) string {
	run := p.shared.run
	reason := run.Dependence(ctx, p.request.Config.Input, prior.Memory, rendering)
	// Without depends_on, this may be the second plan, in the moment between the other resource's plan and its apply.
	// The first may have come before the other's, and what that knew must not become unknown.
	if reason == "" || holdsSoon(ctx, run.IsApplying) {
		return ""
	}
	if renderErr != nil {
		cause, _, _ := strings.Cut(renderErr.Error(), "\n")
		reason += " Until then the render fails: " + cause + "."
	}
	return reason + " Make sure that depends_on has that resource."
}

// claimsAfterYields runs a check of claims. If that fails, it runs it again once a resource turns bootstrap_only on,
// which Terraform plans side by side with this one unless depends_on orders them.
func claimsAfterYields(ctx context.Context, yields *yields, check func() error) error {
	known := len(yields.ids())
	err := check()
	for err != nil && holdsSoon(ctx, func() bool { return len(yields.ids()) > known }) {
		known = len(yields.ids())
		err = check()
	}
	return err
}

// holdsSoon reports whether a condition comes to hold within siblingGrace.
func holdsSoon(ctx context.Context, condition func() bool) bool {
	holds := func(context.Context) (bool, error) { return condition(), nil }
	return wait.PollUntilContextTimeout(ctx, siblingGrace/50, siblingGrace, true, holds) == nil
}
