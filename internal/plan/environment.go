package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// environment is the tree.Environment of one render. It passes each question on to the part that answers it.
type environment struct {
	run    *Run
	input  Input
	memory Memory

	pinner   *pin.Pinner
	fetcher  *pin.Fetcher
	clusters pin.Clusters
	renderer *hidden.Renderer
	// newRenderer returns a renderer that has noted nothing yet.
	newRenderer func() *hidden.Renderer

	// trace is nil except in a forecast.
	trace *trace.Log

	artifacts render.Artifacts
	upgrades  upgrades
	// readsOpenStage reports a chart that has been rendered as an install, and may have to be as an upgrade.
	readsOpenStage atomic.Bool
}

var _ tree.Environment = (*environment)(nil)

// recordFunc returns a resource's stored record, or nil.
type recordFunc = func(context.Context) (*record.Record, error)

// recordOf loads a resource's record at most once. Only that resource's own apply changes it.
func (r *Run) recordOf(in Input, memory Memory) recordFunc {
	var once sync.Once
	var rec *record.Record
	var err error
	return func(ctx context.Context) (*record.Record, error) {
		once.Do(func() { rec, err = r.Record(ctx, cmp.Or(memory.ID, in.ID())) })
		return rec, err
	}
}

// newEnvironment returns the environment of a real render or, if vault is nil, of a shown one.
func (r *Run) newEnvironment(in Input, memory Memory, load recordFunc, vault *hidden.Vault) *environment {
	pinner := pin.NewPinner(memory.Pins)
	lookedUp := hidden.Cluster{Fleet: r.Clusters, Pinner: pinner, Record: load}
	newRenderer := func() *hidden.Renderer {
		return hidden.NewRenderer(in.hiddenConfig(), memory.hiddenPrior(), lookedUp, vault)
	}
	return &environment{
		run: r, input: in, memory: memory, pinner: pinner,
		fetcher:  pin.NewFetcher(r.outside(), in.scope(), pinner),
		clusters: pin.NewClusters(r.outside(), in.scope(), pinner),
		renderer: newRenderer(), newRenderer: newRenderer,
		upgrades: newUpgrades(in, memory),
	}
}

func (e *environment) Render(ctx context.Context, node *tree.Node, has render.Capabilities) (render.Result, error) {
	application := atRevisions(node.Spec, e.input.Delivered[node.Path])
	result, err := e.renderer.Render(node, func(env render.Environment) (render.Result, error) {
		env.Fetcher = e.fetcher
		env.Charts = e.fetcher
		env.Capabilities = has
		env.Trace = e.trace
		env.HelmVersion = cmp.Or(e.input.HelmVersion, e.input.Root.Engine.Capabilities().HelmVersion)
		env.AsHelm = e.asHelm(node)
		env.Layer = e.fetcher.Layer
		env.Artifacts = &e.artifacts
		env.IsForFlux = e.input.Root.Engine.Capabilities().InstallsReleases
		if node.Flux != nil {
			if e.run.Command == nil {
				// A resource's helm_version is about its own charts.
				env.HelmVersion = spec.Flux.Capabilities().HelmVersion
			}
			env.AsHelm = &render.AsHelm{HasAllAPIs: !e.input.Offline && node.Flux.KubeConfig == ""}
			env.SOPS.Refusals = nil
		}
		if err := e.addInstallation(ctx, &env); err != nil {
			return render.Result{}, err
		}
		e.run.renders.Add(1)
		return render.Application(ctx, application, env)
	})
	if e.upgrades.mayTurnOn(node, result.Sources) {
		e.readsOpenStage.Store(true)
	}
	return result, err
}

// asHelm returns nil for an application whose charts render as under Argo CD.
func (e *environment) asHelm(node *tree.Node) *render.AsHelm {
	if !e.input.Root.RendersAsHelm(node.Path) {
		return nil
	}
	stage := func(release render.Release) helm.Stage { return e.upgrades.stage(node, release) }
	return &render.AsHelm{
		HasAllAPIs: !e.input.Offline, PostRenders: e.input.Root.Engine.Delegates(), Stage: stage,
		RecordedSecrets: func() []types.NamespacedName { return e.upgrades.recordedSecrets(node) },
	}
}

// atRevisions returns an application with its sources at some revisions. It needs one for each source.
func atRevisions(application spec.Application, revisions []string) spec.Application {
	if len(revisions) == len(application.Sources) {
		application.Sources = slices.Clone(application.Sources)
		for i, revision := range revisions {
			application.Sources[i].TargetRevision = revision
		}
	}
	return application
}

func (e *environment) Capabilities(ctx context.Context, name string) (render.Capabilities, error) {
	has, err := e.clusters.Capabilities(ctx, name)
	if err != nil {
		return render.Capabilities{}, err
	}
	if has.KubeVersion == "" {
		has.APIVersions = builtInAPIs(e.input.KubeVersion)
	}
	if e.input.KubeVersion != "" {
		has.KubeVersion = "v" + strings.TrimPrefix(e.input.KubeVersion, "v")
		has.Minor = ""
	}
	has.APIVersions = slices.Concat(has.APIVersions, e.input.APIVersions)
	return render.Capabilities(has), nil
}

func (e *environment) Registered(ctx context.Context, name, namespace string) ([]spec.Cluster, error) {
	clusters, err := e.clusters.Registered(ctx, name, namespace)
	return slices.DeleteFunc(clusters, func(registered spec.Cluster) bool {
		registered.Secret.Cluster = name
		return isPrunedUnlessRendered(registered.Secret, e.input.Root, e.memory)
	}), err
}

// isPrunedUnlessRendered reports whether an object will be gone unless the tree still renders it.
func isPrunedUnlessRendered(id object.ID, root tree.Root, memory Memory) bool {
	i := slices.IndexFunc(memory.Items, func(item record.Item) bool {
		return item.ID == id && item.Role == record.Rendered
	})
	if i < 0 {
		return false
	}
	item := memory.Items[i]
	if slices.ContainsFunc(item.Paths, root.Spares) || memory.Applications.IsHeld(item) {
		return false
	}
	return prune.Situation{Applications: memory.Applications}.DecideOne(item).Action == prune.Delete
}

func (e *environment) Fetch(ctx context.Context, repoURL, targetRevision string) (render.Snapshot, error) {
	return e.fetcher.Fetch(ctx, repoURL, targetRevision)
}

func (e *environment) SameRepository(a, b string) bool { return e.fetcher.SameRepository(a, b) }

func (e *environment) Configured() []spec.Cluster { return e.run.Clusters.Configured() }

func (e *environment) IsOffline() bool { return e.input.Offline }

func (e *environment) Pinned(ctx context.Context, question string, ask pin.Asker) (json.RawMessage, error) {
	return e.pinner.Answer(ctx, question, ask)
}

func (e *environment) Access(ctx context.Context, webURL string, token *tree.Token) (appset.Access, error) {
	return e.run.outside().ForgeAccess(ctx, e.input.scope(), webURL, token)
}

func (e *environment) Applied(path string) map[string]any { return e.renderer.Applied(path) }
