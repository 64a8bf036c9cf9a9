package plan

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// place gives a draft's objects their places and, under a controller, adds the objects that are handed over.
// A real render passes the Reviewed of its shown render, and a shown render passes nil.
func (e *environment) place(
	ctx context.Context, expanded *tree.Draft, reviewed map[string]record.Reviewed,
) (*tree.Tree, error) {
	var kinds tree.Scopes = offlineScopes{}
	if e.input.Disconnected {
		kinds = recordedScopes{items: e.memory.Items}
	} else if !e.input.Offline {
		kinds = scopes{
			run: e.run, resource: e.input.ID(), promised: e.input.APIVersions, unreached: e.clusters.Unreached(),
		}
	}
	t, err := expanded.Place(ctx, kinds)
	if err != nil {
		return t, err
	}
	for _, sentence := range e.fetcher.StaleDigests() {
		t.Warnings = append(t.Warnings, tree.Warning{Path: t.Root.Name(), Code: warncode.StaleDigest, Detail: sentence})
	}
	if !t.Root.Engine.Delegates() {
		return t, nil
	}
	if err := e.handOver(ctx, t, reviewed); err != nil {
		return nil, err
	}
	return t, checkInstalled(ctx, t, kinds)
}

// handOver changes a placed tree into one for its controller.
func (e *environment) handOver(ctx context.Context, t *tree.Tree, reviewed map[string]record.Reviewed) (err error) {
	env := handoverEnvironment{fetcher: e.fetcher, clusters: e.clusters, renderer: e.renderer}
	if reviewed == nil {
		before := func(path string) record.Reviewed { return e.memory.Applications[path].Reviewed }
		if reviewed, err = handover.Review(ctx, t, before, e.memory.Mask, env); err != nil {
			return err
		}
	}
	t.Reviewed = reviewed
	if err := checkHandOver(e.input, e.fetcher.Previews()); err != nil {
		return err
	}
	if err := handover.Translate(ctx, t, env); err != nil {
		return err
	}
	for _, name := range e.clusters.Unreached() {
		t.Warnings = append(t.Warnings, tree.Warning{
			Path: t.Root.Name(), Code: warncode.OutOfReach,
			Detail: "The provider cannot connect to " + name + ". Charts see the default APIs there, " +
				"and drift and health are as " + t.Root.Engine.Title() + " reports them.",
		})
	}
	return nil
}

// checkHandOver refuses what a controller would expose, or would apply otherwise than the plan has shown.
func checkHandOver(in Input, previews []pin.Override) error {
	engine := in.Root.Engine
	if engine.Capabilities().TakesManifest && in.Sensitive.WriteOnlyShape != nil {
		return hint.With(errors.New("sensitive_values_wo would stand in the Application, which is no Secret"),
			"Have the chart refer to a Secret, or use sensitive_values if all who may read Applications may see them. "+
				"Or use another engine.")
	}
	for _, override := range previews {
		if override.AllowApply {
			return hint.With(fmt.Errorf("%s, and %s would apply the source as it is", override, engine.Title()),
				"Remove allow_apply from that entry of source_overrides, and set target_revision to apply another branch.")
		}
	}
	return nil
}

// checkInstalled refuses to hand over kinds that the cluster lacks and that nothing in this apply brings.
func checkInstalled(ctx context.Context, t *tree.Tree, kinds tree.Scopes) error {
	checked := map[schema.GroupVersionKind]bool{}
	for _, obj := range t.Objects {
		kind := obj.GroupVersionKind()
		if !obj.IsHandedOver() || checked[kind] {
			continue
		}
		checked[kind] = true
		if err := checkKind(ctx, kinds, t.Root.Engine, kind); err != nil {
			return err
		}
	}
	return nil
}

// CheckKind refuses one of an engine's kinds if the home cluster lacks it and nothing in this apply brings it.
func (r *Run) CheckKind(ctx context.Context, engine spec.Engine, kind schema.GroupVersionKind) error {
	return checkKind(ctx, scopes{run: r}, engine, kind)
}

func checkKind(ctx context.Context, kinds tree.Scopes, engine spec.Engine, kind schema.GroupVersionKind) error {
	_, err := kinds.IsNamespaced(ctx, cluster.Home, kind)
	if !errors.Is(err, tree.ErrUnknownKind) {
		return err
	}
	return hint.With(
		fmt.Errorf("engine = %q needs the CRDs of %s, and the cluster has no kind %s in %s",
			engine, engine.Title(), kind.Kind, kind.GroupVersion()),
		"Install or upgrade %s. If another resource does in this apply, add that one to depends_on and, "+
			"unless it is of this provider, add %q to api_versions.",
		engine.Title(), kind.GroupVersion().String())
}

// handoverEnvironment is the handover.Environment of one render.
type handoverEnvironment struct {
	fetcher  *pin.Fetcher
	clusters pin.Clusters
	renderer *hidden.Renderer
}

func (e handoverEnvironment) SensitiveValues() map[string]any { return e.renderer.SensitiveValues() }

func (e handoverEnvironment) SensitiveParameters() map[string]string {
	return e.renderer.SensitiveParameters()
}

func (e handoverEnvironment) Revision(ctx context.Context, s spec.Source) (string, error) {
	fetch := e.fetcher.Fetch
	if s.IsOCI() {
		fetch = e.fetcher.Artifact
	}
	snapshot, err := fetch(ctx, s.RepoURL, s.GitRevision())
	return snapshot.Revision, err
}

func (e handoverEnvironment) RefName(ctx context.Context, repoURL, targetRevision string) (string, error) {
	return e.fetcher.RefName(ctx, repoURL, targetRevision)
}

func (e handoverEnvironment) Repositories(ctx context.Context) ([]spec.Repository, error) {
	return e.clusters.Repositories(ctx)
}
