// Package lifecycle takes a resource through refresh, plan, apply and destroy. It decides what a create resumes,
// what a replacement hands on, what may be moved in or imported, and which resource has which object.
//
// It is plain Go. The provider translates Terraform's requests into those of this package, and the results back.
package lifecycle

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Engine is what reads and changes the clusters.
type Engine interface {
	Home(ctx context.Context) (record.Home, error)
	Locate(ctx context.Context, engine spec.Engine, recorded map[string]record.Cluster) (map[string]record.Cluster, error)
	Observe(ctx context.Context, id string, outline *record.Record) (*record.Observation, error)
	Standings(ctx context.Context, t *tree.Tree, paths []string) (map[string]record.Standing, error)
	ObserveNested(ctx context.Context, t *tree.Tree, former map[string]record.Nested) map[string]record.NestedStanding
	Review(ctx context.Context, request engine.Review) ([]engine.Finding, error)
	ReviewDestroy(ctx context.Context, outline *record.Record) []tree.Warning
	Apply(ctx context.Context, request engine.Apply) (engine.Result, error)
	Destroy(ctx context.Context, request engine.Destroy) (warnings []string, err error)
	EndBootstrap(ctx context.Context, request engine.Destroy) (warnings []string, err error)
}

// Options are the provider's settings that bear on the life cycle.
type Options struct {
	Display plan.Display
	DryRun  DryRun
	// Unknown names the provider's attributes that have no value before the apply.
	// If there are any, no cluster may be contacted but to identify the home cluster.
	Unknown []string
	// AllowClusterChange accepts a connection that reaches another cluster than the one in state.
	AllowClusterChange bool
	// NotesDir is where a plan leaves notes for its apply. It belongs to one state.
	NotesDir string
	// Decrypt opens SOPS files for an apply.
	Decrypt sops.Decrypter
}

// Config is the configuration of an application or a set.
type Config struct {
	Input plan.Input
	// Wait asks for the last objects to be awaited too.
	Wait bool
	// Adopt lets the resource take over objects that exist.
	Adopt bool
	// KeepFailed asks for a failed apply to be left as it is, and not rolled back.
	KeepFailed    bool
	BootstrapOnly bool
	HealthChecks  []spec.HealthCheck
}

// Instance is a resource instance as Terraform's state has it. Its zero value is the prior state of a create.
type Instance struct {
	// ID is that of its record. It is empty, until the first apply, for a resource that was moved in.
	ID string
	// InstanceID ties the instance to its record.
	InstanceID string
	State      plan.State
	// Adopt and BootstrapOnly are the arguments of the last apply.
	Adopt, BootstrapOnly bool
}

func (i Instance) name() string {
	_, name := record.SplitID(i.ID)
	return name
}

// outline returns what stands in for the instance's record if that is lost, or nil.
func (i Instance) outline() *record.Record { return i.State.Outline(i.ID, i.InstanceID) }

// shared is what the operations on all resources of one run have in common.
type shared struct {
	run     *plan.Run
	engine  Engine
	options Options

	roster       roster
	claims       claims
	replacements replacements
	seals        seals
}

// Applications is the life cycle of the applications and sets of one Terraform run. It is safe for concurrent use.
// Each operation adds its warnings and errors to the Messages that it is given.
type Applications struct{ shared *shared }

// NewApplications returns the life cycle for a run that has done nothing yet.
func NewApplications(run *plan.Run, engine Engine, options Options) Applications {
	s := &shared{run: run, options: options, seals: seals{dir: options.NotesDir}}
	s.engine = replacingEngine{Engine: engine, shared: s}
	return Applications{s}
}

// mode is one of the two lives that a resource can have.
type mode interface {
	refresh(ctx context.Context, request RefreshRequest, out *Messages) Refreshed
	plan(ctx context.Context, request PlanRequest, out *Messages) Planned
	apply(ctx context.Context, request ApplyRequest, out *Messages) Applied
	destroy(ctx context.Context, request DestroyRequest, out *Messages) *Instance
}

// modeOf is the one place that asks for bootstrap_only. A resource that has been bootstrapped stays so, whatever its
// configuration now says.
func (a Applications) modeOf(bootstrapOnly bool, prior Instance) mode {
	if bootstrapOnly || prior.State.Memory.Bootstrapped {
		return bootstrap(a)
	}
	return managed(a)
}

// Refresh reads what is in the cluster, and pins the sources for the plan that follows.
func (a Applications) Refresh(ctx context.Context, request RefreshRequest, out *Messages) Refreshed {
	defer out.Hide(request.Prior.State.Memory.HashedNames)
	if request.Prior.ID == "" {
		return refreshMovedIn(ctx, a.shared, request.Prior, out)
	}
	if len(a.shared.options.Unknown) == 0 {
		a.shared.run.DiscoverAhead(ctx)
	}
	if err := checkClusters(ctx, a.shared, request.Prior); err != nil {
		out.Fail(cannot("refresh", request.Prior.name()), err)
		return Refreshed{}
	}
	if len(a.shared.options.Unknown) > 0 {
		// The apply may reach another cluster, and must not ship the pins of an earlier plan.
		memory := request.Prior.State.Memory
		memory.Pins = pinsWithoutCluster(ctx, a.shared, request)
		memory.Home = record.Home{}
		return Refreshed{Memory: &memory}
	}
	refreshed := a.modeOf(request.Prior.BootstrapOnly, request.Prior).refresh(ctx, request, out)
	return withPredecessor(ctx, a.shared, refreshed, out)
}

// Plan plans a create or an update. Terraform plans again at apply and stops if a known value differs, so the result
// depends on configuration, state and pins alone.
func (a Applications) Plan(ctx context.Context, request PlanRequest, out *Messages) Planned {
	in, remembered := request.Config.Input, request.remembered()
	defer out.Hide(remembered.HashedNames)
	if err := checkPlannedClusters(ctx, a.shared, request.Prior, remembered); err != nil {
		out.Fail(cannot("plan", in.Root.Name()), err)
		return Planned{}
	}
	planned := a.modeOf(request.Config.BootstrapOnly, request.Prior).plan(ctx, request, out)
	warnOfBootstrappedMove(request, out)
	if planned.Memory != nil && len(a.shared.options.Unknown) == 0 {
		// The destroy of a replaced instance has only this memory to know its cluster by.
		planned.Memory.Home = remembered.Home
	}
	if !planned.ObjectsUnknown && !out.HasError() {
		warnOfIdlePreviews(ctx, a.shared, in.ID(), out)
	}
	return planned
}

// Apply carries out a create or an update.
func (a Applications) Apply(ctx context.Context, request ApplyRequest, out *Messages) Applied {
	defer out.Hide(request.Prior.State.Memory.HashedNames)
	applied := a.modeOf(request.Config.BootstrapOnly, request.Prior).apply(ctx, request, out)
	if !request.Creating {
		return applied
	}
	if applied.Instance == nil {
		return Applied{Instance: failedCreateLeftFor(context.WithoutCancel(ctx), a.shared, request.Config.Input.ID())}
	}
	a.shared.roster.noteCreated(applied.Instance.ID)
	return applied
}

// PlanDestroy plans the destroy of a resource that no other instance replaces.
func (a Applications) PlanDestroy(ctx context.Context, prior Instance, out *Messages) {
	defer out.Hide(prior.State.Memory.HashedNames)
	if err := checkPlannedClusters(ctx, a.shared, prior, prior.State.Memory); err != nil {
		out.Fail(cannot("destroy", prior.name()), err)
		return
	}
	warnOfUnappliedMove(prior, out)
	out.Warn(plan.DestroyWarnings(prior.ID, prior.State.Memory))
	if len(a.shared.options.Unknown) == 0 {
		out.Warn(a.shared.engine.ReviewDestroy(ctx, prior.State.Memory.Outline(prior.ID, "")))
	}
	if err := a.shared.roster.noteFate(prior.ID, toBeDestroyed); err != nil {
		out.Fail(changesAddress, err)
	}
}

// Destroy removes an instance. It goes by the record, and needs no source.
// If it fails, it returns the instance that has to stay in state.
func (a Applications) Destroy(ctx context.Context, request DestroyRequest, out *Messages) (remaining *Instance) {
	defer out.Hide(request.Prior.State.Memory.HashedNames)
	request.Progress = request.Progress.Hiding(request.Prior.State.Memory.HashedNames)
	if err := checkClusters(ctx, a.shared, request.Prior); err != nil {
		return failDestroy(request.Prior, err, out)
	}
	return a.modeOf(request.Prior.BootstrapOnly, request.Prior).destroy(ctx, request, out)
}
