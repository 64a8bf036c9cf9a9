package tree

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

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
		hasRoots, err := e.addFluxRoots(ctx, n)
		if hasRoots || err != nil {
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
	e.checkFluxSpelling(n, manifests)
	hasProjects := slices.Contains(capabilities.APIVersions, argoCDAPI+projectKind.Kind)
	for _, manifest := range manifests {
		kind := object.KindOf(manifest.Unstructured)
		isNode := spec.IsNodeKind(kind)
		// Without Argo CD a project means nothing, and must not keep its repository from applying.
		isUnusedProject := kind == projectKind && e.root.Nesting != Opaque && !hasProjects
		if e.root.ExpandsFlux && flux.IsNodeKind(kind) {
			e.addFluxChild(n, manifest)
		}
		if !isNode && !isUnusedProject {
			n.manifests = append(n.manifests, manifest)
			continue
		}
		manifest.Unstructured = manifest.DeepCopy()
		manifest.SetNamespace(cmp.Or(manifest.GetNamespace(), n.Spec.Destination.DefaultNamespace()))
		switch {
		case isUnusedProject:
			n.declare(manifest)
		case e.root.Nesting == Opaque && !e.root.excludes(manifest.GetName()):
			n.manifests = append(n.manifests, manifest)
		default:
			e.addChild(n, manifest)
		}
	}
}
