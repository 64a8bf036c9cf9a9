package prune

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// controller holds the deletion rules of one controller.
type controller interface {
	// decide says what the controller does with an object. A reason beside Delete is a warning to the user.
	decide(d departure) (Action, string)
	// outliveApplication says why the controller keeps the objects of the nested
	// application at path when it deletes the application. It returns "" if they go too.
	outliveApplication(path string, applications record.Applications) string
}

// controllers has an entry for each engine that delegates.
var controllers = map[spec.Engine]controller{
	spec.ArgoCD: argoCD{},
	spec.Flux:   flux{},
}

type argoCD struct{}

func (argoCD) decide(d departure) (Action, string) {
	verb := "Prune"
	if d.withApplication {
		verb = "Delete"
	}
	// The Application still has an object that was not pruned, and a later prune or its deletion takes the object along.
	kept := Leave
	if d.withApplication || d.isUndo || d.item.Role == record.Hooked {
		kept = Orphan
	}
	switch option := refusal(verb, d.item.Markers.SyncOptions, d.policy.SyncOptions); {
	case d.item.GroupKind() == object.CRD:
		return Orphan, "Argo CD deletes no CRD"
	case option != "":
		return kept, "it has the sync option " + option
	case d.withApplication && d.item.Markers.Keep:
		return kept, "it has the annotation helm.sh/resource-policy: keep"
	case !d.withApplication && !d.policy.Prune:
		return kept, "pruning is off"
	case spec.IsNodeKind(d.item.GroupKind()) && !d.isExpanded:
		return Delete, "Argo CD deletes it, and may delete what it has applied, which the plan does not show"
	}
	return Delete, ""
}

func (argoCD) outliveApplication(path string, applications record.Applications) string {
	application := applications[path]
	// A set gives the finalizer to the Applications that it generates.
	isGenerated := applications[record.Parent(path)].IsSet()
	if application.Cascades || application.IsSet() || isGenerated {
		return ""
	}
	return "its application " + path + " lacks the finalizer " + spec.ArgoCDFinalizer
}

type flux struct{}

func (flux) decide(d departure) (Action, string) {
	switch {
	case d.item.Release.Object != "":
		if IsKeptByHelm(d.item) {
			return Orphan, "Helm keeps the CRDs in crds/, and what has the annotation helm.sh/resource-policy: keep"
		}
	case d.item.Markers.FluxKeep:
		return Orphan, "it has kustomize.toolkit.fluxcd.io/prune: disabled"
	case !d.withApplication && !d.policy.Prune:
		return Orphan, "pruning is off"
	}
	underDirect, _ := byMarkers("it", d.item.Markers, d.policy, d.withApplication)
	if underDirect != Delete && d.item.Role != record.Hooked {
		return Delete, "Flux deletes it, whatever sync_policy.prune and Argo CD's sync options say"
	}
	return Delete, ""
}

func (flux) outliveApplication(string, record.Applications) string { return "" }

// IsKeptByHelm reports whether an object outlives its Helm release.
func IsKeptByHelm(item record.Item) bool {
	return item.Markers.Keep || item.IsInCRDsDirectory() && !item.IsInTemplates()
}
