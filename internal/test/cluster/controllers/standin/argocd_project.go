package standin

import (
	"cmp"
	"context"
	"slices"

	"github.com/gobwas/glob"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// project is the part of an AppProject's spec that the stand-in heeds.
type project struct {
	Destinations []spec.Destination
	SyncWindows  []syncWindow
}

type syncWindow struct {
	Kind                     string
	Applications, Namespaces []string
	ManualSync               bool
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(name)
	})
}

// projectOf returns nil if an Application's project does not exist.
func (a *argo) projectOf(ctx context.Context, app live) (*project, error) {
	found, err := a.get(ctx, projects.named(a.namespace, cmp.Or(textAt(app, "spec.project"), "default")))
	return decode[*project](fieldAt(found, "spec")), err
}

func (p *project) permits(app live) bool {
	return slices.ContainsFunc(p.Destinations, func(allowed spec.Destination) bool {
		isCluster := matches(spec.HomeClusterServer, allowed.Server) || matches(spec.HomeClusterName, allowed.Name)
		return isCluster && matches(textAt(app, "spec.destination.namespace"), allowed.Namespace)
	})
}

func (p *project) isClosed(app live, isManual bool) bool {
	return p != nil && slices.ContainsFunc(p.SyncWindows, func(window syncWindow) bool {
		namespace := textAt(app, "spec.destination.namespace")
		applies := matches(app.GetName(), window.Applications...) || matches(namespace, window.Namespaces...)
		isExempt := isManual && window.ManualSync
		return window.Kind == "deny" && applies && !isExempt
	})
}
