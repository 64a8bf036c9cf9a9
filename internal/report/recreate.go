package report

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// recreation says whether the sync options of an entry of after, or of its application, have the
// object re-created: always when it changes, or only if the server refuses the change.
func (p *pair) recreation(e *Entry) (always, ifRefused bool) {
	obj := e.Object()
	// An engine that the plan does not tell may be one that re-creates.
	mayRecreate := p.Engine == SomeEngine || p.Engine.Capabilities().Recreates
	isUpdated := !p.Bootstrap && !object.IsHook(obj) && !p.isOnlyShown(e)
	if !mayRecreate || !isUpdated {
		return false, false
	}
	if p.policies[e.Path] == nil {
		p.policies[e.Path] = new(p.recorded(p.after, e.Path, p.Root.Policy))
	}
	application := *p.policies[e.Path]
	item := record.Item{ID: e.ID, Paths: []string{e.Path}, Markers: object.MarkersOf(obj)}
	// The provider itself never re-creates an object that holds others, or data that the policy guards.
	isByProvider := p.Engine != SomeEngine && !p.Engine.Delegates() && !p.Unconfigured
	isSpared := prune.IsContainer(e.ID) || prune.IsGuarded(item, application.Policy)
	if isByProvider && isSpared {
		return false, false
	}
	applications := record.Applications{e.Path: application}
	return applications.IsRecreated(item), applications.Option(item, "Force") == "true"
}
