package tree

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
)

// UnderSettings is what Argo CD's settings say about one application.
type UnderSettings struct {
	// Ignore holds the global ignoreDifferences for its kinds. They are never written into its manifest.
	Ignore []spec.IgnoreDifference
	// LuaChecked are those of its kinds whose health Argo CD judges with a script.
	LuaChecked []schema.GroupKind
	// excludes reports a kind that is left alone in its cluster. It is nil for an application that is not rendered.
	excludes func(schema.GroupKind) bool
}

// applySettings takes the excluded kinds out of an application's objects, and notes what else holds for the rest.
// They do not bear on what Flux applies.
func (e *expander) applySettings(ctx context.Context, n *draftNode) error {
	if n.Flux != nil {
		return nil
	}
	settings, err := e.env.ArgoCDSettings(ctx)
	if err != nil {
		return err
	}
	if e.root.Owns(n.Path) {
		n.warn(warncode.FieldWithoutEffect, settings.Warnings...)
	}
	server, err := e.serverOf(ctx, n, settings)
	if err != nil {
		return err
	}
	n.Settings.excludes = func(kind schema.GroupKind) bool { return settings.Excludes(kind, server) }
	var kinds []schema.GroupKind
	isExcluded := func(manifest object.Manifest) bool {
		kind := object.KindOf(manifest.Unstructured)
		if slices.Contains(kinds, kind) {
			return false
		}
		if !n.Settings.excludes(kind) {
			kinds = append(kinds, kind)
			return false
		}
		n.leaveOut(gap.Gap{
			Part:   fmt.Sprintf("%s %s (%s)", kind.Kind, manifest.GetName(), manifest.Origin.File),
			Reason: "Argo CD's settings exclude this kind, so it is neither applied nor pruned",
			Remedy: "See resource.exclusions and resource.inclusions in " + argocm.Name + ".",
		})
		return true
	}
	n.manifests = slices.DeleteFunc(n.manifests, isExcluded)
	// Later passes share the hooks.
	n.hooks = slices.DeleteFunc(slices.Clone(n.hooks), isExcluded)
	n.Settings.Ignore = settings.IgnoreFor(kinds)
	lacksScript := func(kind schema.GroupKind) bool { return !settings.HasLuaCheck(kind) }
	n.Settings.LuaChecked = slices.DeleteFunc(kinds, lacksScript)
	return nil
}

// serverOf returns the URL by which Argo CD knows an application's cluster, or "" if only its name is known.
func (e *expander) serverOf(ctx context.Context, n *draftNode, settings argocm.Settings) (string, error) {
	switch destination := n.Spec.Destination; {
	case n.Cluster == "" || len(settings.Filters) == 0:
		return spec.HomeClusterServer, nil
	case destination.Server != "" && !destination.IsHome():
		return destination.Server, nil
	}
	known := e.env.Configured()
	isDestination := func(cluster spec.Cluster) bool { return cluster.Name == n.Cluster }
	if !slices.ContainsFunc(known, isDestination) {
		var err error
		if known, err = e.clustersIn(ctx, "", n.Identity.Namespace); err != nil {
			return "", err
		}
	}
	if i := slices.IndexFunc(known, isDestination); i >= 0 {
		return known[i].Server, nil
	}
	return "", nil
}

// IsOfExcludedKind reports whether Argo CD's settings have an object left alone.
func (t *Tree) IsOfExcludedKind(id object.ID) bool {
	for _, node := range t.Nodes {
		if node.Cluster == id.Cluster && node.Settings.excludes != nil {
			return node.Settings.excludes(id.GroupKind())
		}
	}
	return false
}
