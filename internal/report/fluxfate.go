package report

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// fluxApplier returns the entry of the Flux object that applies the application at a path, or nil.
func (s *side) fluxApplier(at string) *Entry {
	for _, e := range s.byPath[record.Parent(at)] {
		if flux.IsNodeKind(e.ID.GroupKind()) && flux.PathName(e.ID) == path.Base(at) {
			return e
		}
	}
	return nil
}

// keepEmptiedFluxNodes keeps a Flux object that stays, and no longer applies anything, from passing for a removed one.
func (p *pair) keepEmptiedFluxNodes() {
	for at := range p.live.byPath {
		if !p.after.has(at) && p.after.fluxApplier(at) != nil {
			p.after.byPath[at] = nil
		}
	}
}

// fateUnderFlux is fate for what a Flux object of the tree applies. Only Flux deletes that, so none of the provider's
// guards holds for it. The action is empty for any other entry.
func (p *pair) fateUnderFlux(e *Entry) (action Action, note string) {
	applier := p.before.fluxApplier(e.Path)
	if applier == nil {
		if p.Root.Flux == nil || p.Destroys || record.Parent(e.Path) != "" {
			return "", ""
		}
		return fluxFate(e, p.Root.Flux.Kustomization.Unstructured, false)
	}
	if staying := p.after.byID[applier.ID]; staying != nil && !p.Destroys {
		return fluxFate(e, withKind(staying[0]), false)
	}
	if ofApplier, _ := p.fate(applier); ofApplier == Kept {
		return Kept, "its " + applier.ID.Kind + " stays in the cluster"
	}
	return fluxFate(e, withKind(applier), true)
}

// withKind returns an entry's object, which has at least its kind if the plan has only a digest of it.
func withKind(e *Entry) *unstructured.Unstructured {
	obj := e.Object()
	obj.SetKind(e.ID.Kind)
	return obj
}

// fluxFate says what Flux does with an object that leaves its applier, or whose applier is deleted.
// What cannot be read is taken to delete, so that no deletion is played down.
func fluxFate(e *Entry, applier *unstructured.Unstructured, isApplierDeleted bool) (action Action, note string) {
	fields := object.Map(applier.Object, "spec")
	if isApplierDeleted && fields["suspend"] == true {
		return Kept, "not pruned: its " + applier.GetKind() + " is suspended"
	}
	obj := e.Object()
	switch applier.GetKind() {
	case spec.HelmRelease.Kind:
		return helmFate(e.ID, obj)
	case spec.Kustomization.Kind:
		if object.MarkersOf(obj).FluxKeep {
			return Kept, "not pruned: it has " + spec.Kustomization.Group + "/prune: disabled"
		}
		if setting := orphaningSetting(fields, isApplierDeleted); setting != "" {
			return Kept, "not pruned: its Kustomization has " + setting
		}
	default:
		const operatorPrune = "fluxcd.controlplane.io/prune"
		if obj.GetAnnotations()[operatorPrune] == "disabled" {
			return Kept, "not pruned: it has " + operatorPrune + ": disabled"
		}
	}
	return Deleted, ""
}

func helmFate(id object.ID, obj *unstructured.Unstructured) (action Action, note string) {
	switch {
	case object.MarkersOf(obj).Keep:
		return Kept, "not pruned: it has helm.sh/resource-policy: keep"
	case object.IsHook(obj):
		return Removed, "it is a hook, which Helm no longer runs"
	case id.GroupKind() == object.CRD:
		return Deleted, "unless it is in the chart's crds/: Helm keeps those, and deletes those in templates/"
	}
	return Deleted, ""
}

// orphaningSetting returns the field of a Kustomization's spec that keeps Flux from deleting its objects, or "".
func orphaningSetting(fields map[string]any, isDeleted bool) string {
	policy := object.String(fields, "deletionPolicy")
	switch {
	case isDeleted && policy == "Orphan":
		return "deletionPolicy: Orphan"
	case isDeleted && slices.Contains([]string{"Delete", "WaitForTermination"}, policy):
		return ""
	case fields["prune"] == false:
		return "prune: false"
	}
	return ""
}
