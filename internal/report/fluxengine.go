package report

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// A plan's entries do not tell a chart's crds/ from its templates/, nor a HelmRelease's objects from a
// Kustomization's. What Flux deletes depends on both, so the report assumes the worst and names the doubt.

// isHandedToFlux reports whether an entry is one of Flux's own objects, which the provider deletes itself.
func (p *pair) isHandedToFlux(e *Entry) bool {
	return strings.HasSuffix(e.ID.Group, ".toolkit.fluxcd.io") && e.ID.Namespace == p.Root.ControlNamespace
}

// guessRelease puts an item of the application at path into a Helm release or leaves it to a Kustomization,
// whichever would delete the item. If isHopeful, it chooses whichever would keep the item.
func (p *pair) guessRelease(item *record.Item, path string, isHopeful bool) {
	has := func(kind schema.GroupVersionKind) bool {
		isOfKind := func(e *Entry) bool { return e.ID.GroupKind() == kind.GroupKind() }
		return slices.ContainsFunc(p.before.byPath[path], isOfKind)
	}
	if !has(spec.HelmRelease) {
		return
	}
	if isHopeful {
		item.File = "crds/"
	}
	if !has(spec.Kustomization) || prune.IsKeptByHelm(*item) == isHopeful {
		item.Release.Object = path
	}
}

// doubtAboutRelease says in which case an object that the report shows as deleted would stay, or returns "".
func (p *pair) doubtAboutRelease(e *Entry) string {
	switch atBest := p.decisionOn(e, rules{engine: p.Engine, isHopeful: true}); {
	case atBest.Action == prune.Delete:
		return ""
	case e.ID.GroupKind() == object.CRD && !atBest.Markers.Keep:
		return "unless it is in a chart's crds/, which the plan does not tell: " +
			"Helm keeps those, and deletes those in templates/"
	case atBest.Release.Object != "":
		return "unless a HelmRelease applies it, which the plan does not tell: " + atBest.Reason
	default:
		return "unless a Kustomization applies it, which the plan does not tell: " + atBest.Reason
	}
}
