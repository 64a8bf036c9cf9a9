package plan

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// What a refresh or a plan can learn from the sources alone, while the connection or some arguments are unknown.

// LikelyKeys returns the keys of the rendered map as far as a render without a cluster can tell. They are no promise.
func (r *Run) LikelyKeys(ctx context.Context, in Input) ([]string, error) {
	in = in.Disconnect()
	env := r.newEnvironment(in, Memory{}, r.recordOf(in, Memory{}), nil)
	expanded, err := tree.Expand(ctx, in.Root, env)
	if err != nil {
		return nil, err
	}
	t, err := expanded.Place(ctx, offlineScopes{})
	if err != nil {
		return nil, err
	}
	rendered, err := Show(t, Display{})
	return slices.Sorted(maps.Keys(rendered)), err
}

// PinRevisions returns the commits and charts that a resource's sources name now. It contacts no cluster.
func (r *Run) PinRevisions(ctx context.Context, in Input, memory Memory) pin.Pins {
	memory.Pins = pin.Pins{}
	in = in.forRefresh(memory).Disconnect()
	env := r.newEnvironment(in, memory, r.recordOf(in, memory), nil)
	// What cannot be rendered goes unpinned, as in pinSources.
	_, _ = tree.Expand(ctx, in.Root, env)
	return env.pinner.Used().OfSources()
}

// AbsentCharts returns the part of a render's error that says that a repository has no such chart, or nil.
// counts reports whether to go by what the application at a path asks for.
func AbsentCharts(err error, counts func(path string) bool) (absent error) {
	for _, cause := range hint.Split(err) {
		located, isLocated := errors.AsType[*tree.Error](cause)
		if isLocated && counts(located.Path) && errors.Is(cause, chart.ErrAbsent) {
			absent = errors.Join(absent, cause)
		}
	}
	return absent
}
