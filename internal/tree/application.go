package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// rendered is the checked output of one application's sources. Nothing changes it.
type rendered struct {
	render.Result
	// hooks are the hooks that run, and unknownHooks those whose annotation names no phase.
	hooks, unknownHooks []object.Manifest
	// repeats are the warnings about lists that repeat a key.
	repeats []string
	// apis is how many APIs the render was told of.
	apis int
	// err is why there is no output.
	err error
}

// render fills in an application's objects and children.
func (e *expander) render(ctx context.Context, n *draftNode) (err error) {
	n.Spec.Policy = e.root.Policy.Over(n.Spec.Policy)
	if err := ignore.Rules(n.Spec.IgnoreDifferences).Validate(); err != nil {
		return hint.With(err, "Correct that entry of ignoreDifferences.")
	}
	if n.Cluster, err = e.destination(ctx, n); err != nil {
		return err
	}
	n.Skipped = e.root.Review.skip(n.Node)
	if n.Skipped != "" {
		return nil
	}
	capabilities, err := e.env.Capabilities(ctx, n.Cluster)
	if err != nil {
		return err
	}
	hasArgoCD := slices.Contains(capabilities.APIVersions, argoCDAPI+spec.ApplicationKind.Kind)
	capabilities = e.facts.extend(n.Cluster, capabilities)
	output, err := e.renderSources(ctx, n, capabilities)
	if err != nil {
		return err
	}
	n.report(output, e.root.Engine)
	n.Sources = output.Sources
	n.hooks = output.hooks
	isEmpty := len(output.Manifests)+len(output.hooks) == 0
	if isEmpty {
		if hasRoots, err := e.addFluxRoots(ctx, n); hasRoots || err != nil {
			return err
		}
	}
	if isEmpty && !n.Spec.Policy.AllowEmpty {
		if n.parent == nil && e.root.Review == nil {
			return n.emptyError()
		}
		// Repositories have children that are empty on purpose. Only a child that has had objects is refused.
		n.Empty = n.emptyError()
		n.warn(warncode.EmptyApplication, "Its sources render no objects.")
	}
	e.classify(n, output.Manifests, capabilities)
	hasApplications := slices.ContainsFunc(n.children, func(child *draftNode) bool { return child.fluxObject == nil })
	if hasArgoCD && e.root.Nesting == "" && hasApplications {
		n.warn(warncode.NestedNotHandedOver,
			`Argo CD is installed in this cluster, and it will not see the Applications and ApplicationSets `+
				`that this application renders: the provider applies their objects itself. `+
				`Set nested = "opaque" to write them for Argo CD, or nested = "expand" to confirm.`)
	}
	return e.applySettings(ctx, n)
}

const argoCDAPI = "argoproj.io/v1alpha1/"

// renderSources renders an application, unless an earlier pass has and nothing it asked about has changed.
func (e *expander) renderSources(
	ctx context.Context, n *draftNode, capabilities render.Capabilities,
) (*rendered, error) {
	key := n.Path + "@" + n.Cluster + " " + n.Spec.Digest()
	stored, _ := e.renders.Load(key)
	earlier, _ := stored.(*rendered)
	if earlier != nil && (!earlier.UsedCapabilities || earlier.apis == len(capabilities.APIVersions)) {
		return earlier, earlier.err
	}
	result, err := e.env.Render(ctx, n.Node, capabilities)
	if err != nil {
		if earlier == nil {
			// Later passes try again only with other APIs, and not at all for a source that is out of reach.
			failed := &rendered{apis: len(capabilities.APIVersions), err: err}
			failed.UsedCapabilities = !gap.IsUnavailable(err)
			e.renders.Store(key, failed)
		}
		return nil, err
	}
	output := &rendered{Result: result, apis: len(capabilities.APIVersions)}
	output.Manifests = nil
	for _, manifest := range result.Manifests {
		switch n.kind().role(manifest) {
		case applied:
			output.Manifests = append(output.Manifests, manifest)
		case hook:
			output.hooks = append(output.hooks, manifest)
		case unknownHook:
			output.unknownHooks = append(output.unknownHooks, manifest)
		case dropped:
		}
	}
	if output.repeats, err = admit.Manifests(slices.Concat(output.Manifests, output.hooks)); err != nil {
		return nil, err
	}
	if earlier != nil {
		output.Manifests = append(missingCRDs(earlier.Manifests, output.Manifests), output.Manifests...)
	}
	e.renders.Store(key, output)
	return output, nil
}

// missingCRDs returns the CRDs of a first render that a second lacks. Some charts
// render a CRD only while the cluster does not have it.
func missingCRDs(first, second []object.Manifest) []object.Manifest {
	present := map[string]bool{}
	for _, manifest := range second {
		if object.KindOf(manifest.Unstructured) == object.CRD {
			present[manifest.GetName()] = true
		}
	}
	var missing []object.Manifest
	for _, manifest := range first {
		if object.KindOf(manifest.Unstructured) == object.CRD && !present[manifest.GetName()] {
			missing = append(missing, manifest)
		}
	}
	return missing
}

// report notes the warnings and the skipped files of a render.
func (n *draftNode) report(output *rendered, engine spec.Engine) {
	n.usedCapabilities = output.UsedCapabilities
	n.warn(warncode.Rendering, output.Warnings...)
	n.leaveOut(output.Gaps...)
	n.warn(warncode.RepeatedKey, output.repeats...)
	for _, skipped := range output.Skipped {
		n.skipped = append(n.skipped, Skipped{Path: n.Path, File: skipped.File, Cause: skipped.Cause})
	}
	var hooks []string
	for _, hook := range output.unknownHooks {
		name := cmp.Or(hook.GetName(), hook.GetGenerateName())
		hooks = append(hooks, fmt.Sprintf("%s %s (%s)", hook.GetKind(), name, hook.Origin))
	}
	if len(hooks) > 0 {
		n.warn(warncode.HookNotRun,
			"These name no phase that Argo CD knows, so they are neither run nor applied:\n"+strings.Join(hooks, "\n"))
	}
	if n.Spec.HasNamespaceMetadata && !engine.Capabilities().TakesManifest {
		n.warn(warncode.FieldWithoutEffect,
			"managedNamespaceMetadata is not applied. Add a Namespace with those labels and annotations to the source.")
	}
	n.checkOptions(n.Origin, n.Spec.Policy.SyncOptions)
	for _, manifest := range output.Manifests {
		n.checkOptions(manifest.Origin, object.MarkersOf(manifest.Unstructured).SyncOptions)
		if _, err := object.WaveOf(manifest.Unstructured); err != nil {
			n.warn(warncode.InvalidWave, fmt.Sprintf("%s: %v, so the object is in wave 0.", manifest.Origin, err))
		}
	}
}

func (n *draftNode) checkOptions(origin object.Origin, options []string) {
	for _, option := range options {
		if !spec.IsSyncOption(option) {
			n.warn(warncode.UnknownSyncOption, fmt.Sprintf("%s: Argo CD has no sync option %q.", origin, option))
		}
	}
}

func (n *draftNode) emptyError() error {
	message := "the sources render no objects"
	for _, skipped := range n.skipped {
		message += "\nskipped " + skipped.Cause.Error()
	}
	return hint.With(errors.New(message),
		"Check the path, and set directory.recurse if the files are in subdirectories. "+
			"If the application is meant to be empty, set sync_policy.allow_empty: that prunes all it has.")
}

var projectKind = schema.GroupKind{Group: spec.ApplicationKind.Group, Kind: "AppProject"}

// classify tells an application's ordinary objects from its children.
func (e *expander) classify(n *draftNode, manifests []object.Manifest, capabilities render.Capabilities) {
	hasProjects := slices.Contains(capabilities.APIVersions, argoCDAPI+projectKind.Kind)
	for _, manifest := range manifests {
		kind := object.KindOf(manifest.Unstructured)
		isNode := spec.IsNodeKind(kind)
		// Without Argo CD a project means nothing, and must not keep its repository from applying.
		isIdle := kind == projectKind && e.root.Nesting != Opaque && !hasProjects
		if e.root.ExpandsFlux && flux.IsNodeKind(kind) {
			e.addFluxChild(n, manifest)
		}
		if !isNode && !isIdle {
			n.manifests = append(n.manifests, manifest)
			continue
		}
		manifest.Unstructured = manifest.DeepCopy()
		manifest.SetNamespace(cmp.Or(manifest.GetNamespace(), n.Spec.Destination.DefaultNamespace()))
		switch {
		case isIdle:
			n.declare(manifest)
		case e.root.Nesting == Opaque && !e.root.excludes(manifest.GetName()):
			n.manifests = append(n.manifests, manifest)
		default:
			e.addChild(n, manifest)
		}
	}
}
