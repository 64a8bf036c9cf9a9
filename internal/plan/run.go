// Package plan renders a resource at pinned revisions and sets the result against
// what was observed. It knows nothing of Terraform, and writes to no cluster.
package plan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Run is what the resources of one Terraform run share.
type Run struct {
	Sources   *source.Store
	Charts    *chart.Store
	Clusters  *cluster.Fleet
	Overrides []Override
	// Command is nil under Terraform.
	Command *Command

	repositories []source.Credential

	arriving arrivals
	claims   claims

	// drafts holds the last render of each resource, by id. Refresh and plan, and then
	// plan and apply, ask for the same one.
	drafts  sync.Map
	renders atomic.Int64
	// inheritances are by the id of the successor.
	inheritances sync.Map
}

// Options are the provider's settings that a run needs.
type Options struct {
	CacheDir     string
	Repositories []source.Credential
	Overrides    []Override
}

// NewRun returns a run that has done nothing yet.
func NewRun(clusters *cluster.Fleet, options Options) *Run {
	r := &Run{
		Clusters: clusters, Overrides: options.Overrides, repositories: options.Repositories,
		Sources: source.NewStore(source.Options{CacheDir: options.CacheDir, Credentials: options.Repositories}),
	}
	configured := func(_ context.Context, repoURL string) ([]chart.Login, error) {
		return configuredLogins(options.Repositories, repoURL), nil
	}
	r.Charts = chart.NewStore(chart.Options{
		CacheDir: options.CacheDir,
		Logins:   []func(context.Context, string) ([]chart.Login, error){configured, r.plannedLogins, r.storedLogins},
	})
	return r
}

// Input is the part of a resource's configuration that decides its objects.
type Input struct {
	Root tree.Root `json:"Root"`
	// KubeVersion replaces the destination's version, and APIVersions add to its APIs.
	KubeVersion string    `json:"KubeVersion"`
	APIVersions []string  `json:"APIVersions"`
	Sensitive   Sensitive `json:"Sensitive"`
	// Rotation is rotate_generated.
	Rotation string `json:"Rotation"`
	// Offline asks for a render that contacts no cluster.
	Offline bool `json:"Offline"`
	// Delivered holds, by path, revisions to render in place of those that the sources name.
	Delivered map[string][]string `json:"Delivered,omitempty"`
}

// ID is "<control namespace>/<name>".
func (in Input) ID() string { return in.Root.ControlNamespace + "/" + in.Root.Name() }

// Digest identifies the input. It covers inline Secrets, so it is stored only where they are.
func (in Input) Digest() string {
	if in.Root.Application == nil {
		return object.Digest(in)
	}
	return object.Digest([]any{in, in.Root.Application.Digest()})
}

// Rendering is a tree and the revisions that it was rendered at.
type Rendering struct {
	*tree.Tree
	Pins Pins
	// Revisions holds the commits by "<repo_url>@<target_revision>".
	Revisions map[string]string
	// Pinned reports that no revision was resolved for this render, so that another
	// render from the same pins gives the same revisions.
	Pinned bool
	// APIs are those that the resource itself adds to its clusters'.
	APIs []string
	// Previews are the overrides that gave it other content than its sources name.
	Previews []Override

	rotates bool
	secrecy *secrecy
}

// HasPlaceholders reports whether the real render may differ from this one.
func (r *Rendering) HasPlaceholders() bool { return r.secrecy.substituted }

// CheckApplicable refuses a preview.
func (r *Rendering) CheckApplicable() error {
	for _, override := range r.Previews {
		if !override.AllowApply {
			return hint.With(errors.New("this is a preview: "+override.String()),
				"Nothing was changed. Plan again without that entry of source_overrides, or set allow_apply = true on it.")
		}
	}
	return nil
}

type draft struct {
	*tree.Draft
	input string
	*pinner
}

// Render renders a resource, holding to the pins in memory for whatever they cover.
func (r *Run) Render(ctx context.Context, in Input, memory Memory) (*Rendering, error) {
	d, err := r.expand(ctx, in, memory)
	if err != nil {
		return nil, err
	}
	if !in.Offline {
		r.arriving.announce(d.Definitions())
	}
	placed, err := d.place(ctx, d.Draft, nil)
	if err != nil {
		return nil, err
	}
	previews := slices.SortedFunc(slices.Values(d.previews), func(a, b Override) int { return strings.Compare(a.String(), b.String()) })
	apis := slices.Clone(in.APIVersions)
	for _, definitions := range d.Definitions() {
		for _, definition := range definitions {
			apis = append(apis, definition.APIVersions()...)
		}
	}
	return &Rendering{Tree: placed, APIs: apis, Pins: d.used, Revisions: d.revisions, Pinned: memory.Pins.covers(d.used), Previews: previews, rotates: d.isRotating(), secrecy: &d.secrecy}, nil
}

// Pin returns what the moving inputs of a resource are now. A source that cannot be
// reached or rendered goes unpinned: refresh and destroy do not need it, and a plan
// that does will report it.
func (r *Run) Pin(ctx context.Context, in Input, memory Memory) Pins {
	memory.Pins, in.Sensitive.WriteOnlyShape = Pins{}, memory.WriteOnly
	d, err := r.expand(ctx, in, memory)
	if err == nil && in.Root.Engine != spec.Direct {
		// Handing over has questions of its own.
		_, _ = d.place(ctx, d.Draft, nil)
	}
	return d.used
}

// expand returns a draft even with an error, for the pins that it got to.
func (r *Run) expand(ctx context.Context, in Input, memory Memory) (*draft, error) {
	defer r.arriving.busy()()
	kept := map[string]map[string]any{}
	for path, application := range memory.Applications {
		if application.Manifest != nil {
			kept[path] = application.Manifest
		}
	}
	digest := in.Digest() + object.Digest([]any{kept, memory.Ledger, memory.Lost})
	stored, _ := r.drafts.Load(in.ID())
	if d, found := stored.(*draft); found && d.input == digest && memory.Pins.agreesWith(d.used) {
		return d, nil
	}
	d := &draft{input: digest, pinner: newPinner(r, in, memory)}
	var err error
	if d.Draft, err = tree.Expand(ctx, in.Root, d.pinner); err == nil && !in.Offline && in.Delivered == nil {
		r.drafts.Store(in.ID(), d)
	}
	return d, err
}

// Renders returns how often the run has rendered the sources of an application.
func (r *Run) Renders() int64 { return r.renders.Load() }

// IsPending reports whether a render failed only for want of what the apply will bring.
func IsPending(err error) bool {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined { //nolint:errorlint // Each part must be pending.
		return !slices.ContainsFunc(joined.Unwrap(), func(part error) bool { return !IsPending(part) })
	}
	return errors.Is(err, cluster.ErrPending)
}
