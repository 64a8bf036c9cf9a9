package report

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// forcing says whether the sync options of an entry of after, or of its application, have it deleted
// and made again: always when it changes, or only if the server refuses the change.
func (p *pair) forcing(e *Entry) (always, ifRefused bool) {
	if p.policies[e.Path] == nil {
		p.policies[e.Path] = new(p.recorded(p.after, e.Path, p.Root.Policy))
	}
	obj, application := e.Object(), *p.policies[e.Path]
	item := record.Item{ID: e.ID, Paths: []string{e.Path}, Markers: object.MarkersOf(obj)}
	isSpared := p.Engine == "" && !p.Unconfigured && (prune.IsContainer(e.ID) || prune.IsGuarded(item, application.Policy))
	if isSpared || p.Bootstrapped || p.Engine == string(spec.Flux) || object.IsHook(obj) || p.isOnlyShown(e) {
		return false, false
	}
	applications := record.Applications{e.Path: application}
	return applications.IsRecreated(item), applications.Option(item, "Force") == "true"
}
