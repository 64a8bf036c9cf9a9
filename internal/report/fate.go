package report

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// fate says what becomes of an object that leaves its tree, or whose tree is destroyed.
func (p *pair) fate(e *Entry) (action Action, note string) {
	if p.isOnlyShown(e) {
		return Removed, ""
	}
	if p.Bootstrapped {
		return Kept, "bootstrap_only has left it to its next owner"
	}
	direct := p.decisionOn(e, rules{})
	decision := direct
	if p.Engine != "" && p.Engine != SomeEngine {
		decision = p.decisionOn(e, rules{engine: spec.Engine(p.Engine)})
	}
	deletes := func(r rules) bool { return p.decisionOn(e, r).Action == prune.Delete }
	atBest := rules{engine: spec.Flux, isHopeful: true}
	isInDoubt := p.Engine == string(spec.Flux) && decision.Action == prune.Delete && !deletes(atBest)
	switch {
	case isInDoubt && e.ID.GroupKind() == object.CRD && !decision.Markers.Keep:
		return Deleted, "unless it is in a chart's crds/, which the plan does not tell: Helm keeps those, and deletes those in templates/"
	case isInDoubt && p.decisionOn(e, atBest).Release.Object != "":
		return Deleted, "unless a HelmRelease applies it, which the plan does not tell: " + p.decisionOn(e, atBest).Reason
	case isInDoubt:
		return Deleted, "unless a Kustomization applies it, which the plan does not tell: " + p.decisionOn(e, atBest).Reason
	case decision.Action == prune.Delete && direct.Action != prune.Delete:
		return Deleted, "the controller does not spare it, though " + direct.Reason
	case decision.Action == prune.Delete:
		return Deleted, ""
	case p.Engine == SomeEngine && (deletes(rules{engine: spec.ArgoCD}) || deletes(rules{engine: spec.Flux})):
		return Deleted, "if a controller applies it; the direct engine releases it: " + decision.Reason
	case p.Unconfigured && deletes(rules{sparesLeast: true}) && decision.Action == prune.Leave:
		return Deleted, "once it is pruned, which is not automatic"
	case p.Unconfigured && deletes(rules{sparesLeast: true}):
		return Deleted, "but by default the provider releases it: " + decision.Reason
	case p.Unconfigured && deletes(rules{engine: spec.ArgoCD, sparesLeast: true}):
		return Deleted, "if Argo CD prunes it; the provider keeps it: " + decision.Reason
	case decision.Action == prune.Leave:
		return Kept, "not pruned: " + decision.Reason
	}
	return Kept, "released: " + decision.Reason
}

// rules are one way in which a tree may be applied.
type rules struct {
	engine spec.Engine
	// sparesLeast stands for the sync_policy that deletes most, in place of the resource's.
	sparesLeast bool
	// isHopeful takes an object to be where Flux would keep it, if the entries do not tell where it is.
	isHopeful bool
}

func (p *pair) decisionOn(e *Entry, r rules) prune.Decision {
	if p.decisions[r] == nil {
		override := p.Root.Policy
		if r.sparesLeast {
			override = spec.PolicyOverride{Prune: new(true), DeleteData: new(true), DeleteCRDs: new(true)}
		}
		p.decisions[r] = p.decide(override, r)
	}
	return p.decisions[r][e.ID]
}

// delegate says who applies an item. Under Flux, the entries do not tell a chart's crds/ from its templates/, nor a
// HelmRelease's objects from a Kustomization's. So unless the rules are hopeful, it is put where it is deleted.
func (p *pair) delegate(item *record.Item, path string, r rules) {
	has := func(kind schema.GroupVersionKind) bool {
		return slices.ContainsFunc(p.before.byPath[path], func(other *Entry) bool { return other.ID.GroupKind() == kind.GroupKind() })
	}
	if item.AppliedBy = r.engine; r.engine != spec.Flux || !has(spec.HelmRelease) {
		return
	}
	if r.isHopeful {
		item.File = "crds/"
	}
	if !has(spec.Kustomization) || prune.IsKeptByHelm(*item) == r.isHopeful {
		item.Release.Object = path
	}
}

// isOnlyShown reports whether an entry is one of Argo CD's that is not written to the cluster.
func (p *pair) isOnlyShown(e *Entry) bool {
	isProject := e.ID.Group == spec.ApplicationKind.Group && e.ID.Kind == "AppProject"
	return (e.isNode() || isProject) && p.Root.Nesting != tree.Opaque && p.Engine != string(spec.ArgoCD)
}

// decide asks what an apply asks, with the part of a record that the entries tell.
func (p *pair) decide(override spec.PolicyOverride, r rules) map[object.ID]prune.Decision {
	situation := prune.Situation{Destroy: p.Destroys, Applications: record.Applications{}, ControlNamespace: p.Root.ControlNamespace}
	for _, path := range p.before.paths() {
		application := p.recorded(p.before, path, override)
		application.Gone = !p.Destroys && record.Parent(path) != ""
		application.Spared = application.Gone && p.Root.Spares(path)
		situation.Applications[path] = application
	}
	if paths := p.after.paths(); !p.Destroys && len(paths) > 0 && len(p.before.entries) > 0 {
		root, _, _ := strings.Cut(p.before.entries[0].Path, "/")
		for _, path := range paths {
			situation.Applications[record.UnderRoot(path, root)] = p.recorded(p.after, path, override)
		}
		for id := range p.after.byID {
			situation.Wanted = append(situation.Wanted, record.Item{ID: id})
		}
	}
	for _, e := range p.before.entries {
		claims := p.before.byID[e.ID]
		if claims[0] != e || !p.Destroys && p.after.byID[e.ID] != nil {
			continue
		}
		obj := e.Object()
		item := record.Item{ID: e.ID, Markers: object.MarkersOf(obj)}
		// What Flux is handed, the provider deletes itself.
		if r.engine != spec.Flux || !strings.HasSuffix(e.ID.Group, ".toolkit.fluxcd.io") || e.ID.Namespace != p.Root.ControlNamespace {
			p.delegate(&item, e.Path, r)
		}
		if object.IsHook(obj) {
			item.Role = record.Hooked
		}
		if definition, isCRD := object.DefinitionOf(obj); isCRD {
			item.Defines = definition.Kind.String()
		}
		for _, claim := range claims {
			item.Paths = append(item.Paths, claim.Path)
		}
		situation.Recorded = append(situation.Recorded, item)
	}
	decisions := map[object.ID]prune.Decision{}
	for _, decision := range prune.Decide(situation) {
		decisions[decision.ID] = decision
	}
	return decisions
}

// recorded takes an application that it cannot read to prune, so that no deletion is played down.
func (p *pair) recorded(s *side, path string, override spec.PolicyOverride) record.Application {
	declaration := s.declarations[path].Object()
	application := record.Application{Policy: spec.DefaultPolicy(), Markers: object.MarkersOf(declaration)}
	application.Cascades = declaration.Object == nil || p.Unconfigured || slices.ContainsFunc(declaration.GetFinalizers(), spec.IsArgoCDFinalizer)
	var set *spec.Set
	switch {
	case record.Parent(path) == "":
		if set = p.Root.Set; p.Root.Application != nil {
			application.Policy = p.Root.Application.Policy
		}
	case p.Root.Templated && p.Root.Owns(path):
	case object.KindOf(declaration) == spec.SetKind:
		if read, err := spec.SetFromManifest(declaration.Object); err == nil {
			set = &read
		}
	case object.KindOf(declaration) == spec.ApplicationKind:
		if read, err := spec.FromManifest(declaration.Object); err == nil {
			application.Policy = read.Policy
		}
	}
	if set != nil {
		application.Identity = object.ID{Group: spec.SetKind.Group, Kind: spec.SetKind.Kind}
		application.Policy.Prune, application.Preserves = set.MayDelete, set.PreserveResources
	}
	application.Policy = override.Over(application.Policy)
	return application
}
