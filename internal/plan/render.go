package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Rendering is the shown render of a tree, and the revisions that it was made at.
type Rendering struct {
	*tree.Tree
	Pins pin.Pins
	// Revisions holds the commits by "<repo_url>@<target_revision>".
	Revisions map[string]string
	// Pinned reports that no revision was resolved for this render, so that another
	// render from the same pins gives the same revisions.
	Pinned bool
	// APIs are those that the resource itself adds to its clusters'.
	APIs []string
	// Previews are the overrides that gave the render other content than its sources name.
	Previews []pin.Override

	// Nested is what Flux applies below the tree. It is set once the rendering has been proposed.
	Nested NestedChange

	usage hidden.Usage
}

// HasPlaceholders reports whether the real render may differ from this one.
func (r *Rendering) HasPlaceholders() bool { return r.usage.HasPlaceholders }

// CheckApplicable refuses a preview, and placeholders that nothing will fill in.
func (r *Rendering) CheckApplicable() error {
	for _, override := range r.Previews {
		if override.RefusesApply() {
			return hint.With(errors.New("this is a preview: "+override.String()),
				"Nothing was changed. Plan again without that entry of source_overrides, or set allow_apply = true on it.")
		}
	}
	return r.checkFilledIn()
}

// draft is an expanded tree whose objects have not been placed yet.
type draft struct {
	expanded *tree.Draft
	env      *environment
	// key identifies all that the expansion has depended on, apart from pins.
	key string
}

// Render makes the shown render of a resource. It keeps to the pins in memory for whatever they cover.
func (r *Run) Render(ctx context.Context, in Input, memory Memory) (*Rendering, error) {
	d, err := r.expand(ctx, in, memory)
	if err != nil {
		return nil, err
	}
	definitions := d.expanded.Definitions()
	if !in.Offline {
		r.arrivals.announce(definitions)
	}
	placed, err := d.env.place(ctx, d.expanded, nil)
	if err != nil {
		return nil, err
	}
	placed.Upgraded = d.env.upgraded(placed)
	apis := slices.Clone(in.APIVersions)
	for _, ofCluster := range definitions {
		for _, definition := range ofCluster {
			apis = append(apis, definition.APIVersions()...)
		}
	}
	pins := d.env.pinner.Used()
	return &Rendering{
		Tree: placed, Pins: pins, Revisions: d.env.fetcher.Revisions(), Pinned: memory.Pins.Covers(pins),
		APIs: apis, Previews: d.env.fetcher.Previews(), usage: d.env.renderer.Usage(),
	}, nil
}

// pinSources returns what the moving inputs of a resource are now. A source that cannot be reached or rendered goes
// unpinned: refresh and destroy do not need it, and a plan that does will report it.
func (r *Run) pinSources(ctx context.Context, in Input, memory Memory) pin.Pins {
	memory.Pins = pin.Pins{}
	d, err := r.expand(ctx, in.forRefresh(memory), memory)
	if err == nil && in.Root.Engine.Delegates() {
		// Handing over asks questions of its own, whose answers have to be pinned too.
		_, _ = d.env.place(ctx, d.expanded, nil)
	}
	return r.withoutOutdated(in.ID(), d.env.pinner)
}

// expand renders the sources of a tree, unless the run has done so already.
// It returns a draft even with an error, for the pins that it got to.
func (r *Run) expand(ctx context.Context, in Input, memory Memory) (*draft, error) {
	done := r.arrivals.beginRender()
	defer done()
	key := draftKey(in, memory)
	stored, _ := r.drafts.Load(in.ID())
	if d, found := stored.(*draft); found && d.key == key && memory.Pins.AgreesWith(d.env.pinner.Used()) {
		return d, nil
	}
	d := &draft{key: key, env: r.newEnvironment(in, memory, r.recordOf(in, memory), nil)}
	var err error
	if d.expanded, err = d.env.expand(ctx); err != nil {
		return d, err
	}
	if !in.Offline && in.Delivered == nil {
		r.drafts.Store(in.ID(), d)
	}
	return d, nil
}

func draftKey(in Input, memory Memory) string {
	remembered := []any{
		memory.Applications, memory.Predecessor, memory.Ledger, memory.Lost, memory.Renewal, memory.HealsByUpgrade,
	}
	return in.Digest() + object.Digest([]any{in.Root.InHCL, remembered})
}

// IsPending reports whether a render failed only for want of what the apply will bring.
func IsPending(err error) bool {
	joined, isJoined := err.(interface{ Unwrap() []error }) //nolint:errorlint // Each part must be pending.
	if isJoined {
		return !slices.ContainsFunc(joined.Unwrap(), func(part error) bool { return !IsPending(part) })
	}
	return errors.Is(err, cluster.ErrPending)
}
