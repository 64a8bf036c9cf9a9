package report

import (
	"slices"
	"strings"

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
	if p.Bootstrap {
		return Kept, "bootstrap_only has left it to its next owner"
	}
	if action, note := p.fateUnderFlux(e); action != "" {
		return action, note
	}
	if reason := p.Orphaned[e.ID]; reason != "" {
		return Kept, "no longer managed: " + reason
	}
	decision := p.decisionOn(e, rules{engine: p.Engine})
	if decision.Action == prune.Delete {
		return Deleted, p.noteOnDeletion(e)
	}
	if condition := p.mayBeDeleted(e, decision); condition != "" {
		return Deleted, condition
	}
	if decision.Action == prune.Leave {
		return Kept, "not pruned: " + decision.Reason
	}
	return Kept, "no longer managed: " + decision.Reason
}

// noteOnDeletion says why a deletion is in doubt, or why it may surprise. It returns "" for a plain deletion.
func (p *pair) noteOnDeletion(e *Entry) string {
	if p.Engine.Capabilities().InstallsReleases {
		if doubt := p.doubtAboutRelease(e); doubt != "" {
			return doubt
		}
	}
	if byProvider := p.decisionOn(e, rules{}); byProvider.Action != prune.Delete {
		return "the controller does not spare it, though " + byProvider.Reason
	}
	return ""
}

// mayBeDeleted is for an object that stays by what is known. It says how an engine or
// a sync_policy that is not known would delete the object, or returns "" if none would.
func (p *pair) mayBeDeleted(e *Entry, known prune.Decision) string {
	deletes := func(r rules) bool { return p.decisionOn(e, r).Action == prune.Delete }
	engineDeletes := func(engine spec.Engine) bool { return deletes(rules{engine: engine}) }
	if p.Engine == SomeEngine && slices.ContainsFunc(spec.Engines(), engineDeletes) {
		return "if a controller applies it; the direct engine keeps it: " + known.Reason
	}
	if !p.Unconfigured {
		return ""
	}
	if deletes(rules{sparesLeast: true}) {
		if known.Action == prune.Leave {
			return "once it is pruned, which is not automatic"
		}
		return "but by default the provider keeps it: " + known.Reason
	}
	// The root is a manifest in a repository, which a controller may have been given directly.
	for _, engine := range spec.Engines() {
		if engine.Capabilities().TakesManifest && deletes(rules{engine: engine, sparesLeast: true}) {
			return "if " + engine.Title() + " prunes it; the provider keeps it: " + known.Reason
		}
	}
	return ""
}

// rules are one way in which a tree may be applied.
type rules struct {
	// engine applies the tree. SomeEngine has the provider's rules.
	engine spec.Engine
	// sparesLeast stands for the sync_policy that deletes most, in place of the resource's.
	sparesLeast bool
	// isHopeful takes an object to be where it would be kept, if the entries do not tell whether a Helm release has it.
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

// isOnlyShown reports whether an entry is one of Argo CD's that is not written to the cluster.
func (p *pair) isOnlyShown(e *Entry) bool {
	isProject := e.ID.Group == spec.ApplicationKind.Group && e.ID.Kind == "AppProject"
	isWritten := p.Root.Nesting == tree.Opaque || p.Engine.Nests()
	return (e.isNode() || isProject) && !isWritten
}

// decide puts to package prune the question that an apply would, with as much of a record as the entries tell.
func (p *pair) decide(override spec.PolicyOverride, r rules) map[object.ID]prune.Decision {
	situation := prune.Situation{
		Destroy:          p.Destroys,
		Applications:     p.applications(override),
		ControlNamespace: p.Root.ControlNamespace,
	}
	if !p.Destroys {
		for id, claims := range p.after.byID {
			item := record.Item{ID: id, Paths: []string{claims[0].Path}}
			if mayUseClaims := strings.Contains(claims[0].Text, "Claim"); mayUseClaims {
				item.Data = p.after.dataOf(claims[0])
			}
			situation.Wanted = append(situation.Wanted, item)
		}
	}
	for _, e := range p.before.entries {
		isFirstClaim := p.before.byID[e.ID][0] == e
		leaves := p.Destroys || p.after.byID[e.ID] == nil
		if isFirstClaim && leaves {
			situation.Recorded = append(situation.Recorded, p.itemOf(e, r))
		}
	}
	decisions := map[object.ID]prune.Decision{}
	for _, decision := range prune.Decide(situation) {
		decisions[decision.ID] = decision
	}
	return decisions
}

// applications returns the applications of both sides, as a record would have them during the apply.
func (p *pair) applications(override spec.PolicyOverride) record.Applications {
	all := record.Applications{}
	for _, path := range p.before.paths() {
		application := p.recorded(p.before, path, override)
		application.Gone = !p.Destroys && record.Parent(path) != ""
		application.Spared = application.Gone && p.Root.Spares(path)
		all[path] = application
	}
	if p.Destroys || len(p.before.entries) == 0 {
		return all
	}
	// The applications that stay replace those that were just marked as gone.
	root, _, _ := strings.Cut(p.before.entries[0].Path, "/")
	for _, path := range p.after.paths() {
		all[record.UnderRoot(path, root)] = p.recorded(p.after, path, override)
	}
	return all
}

// itemOf returns what a record would hold of an entry of before.
func (p *pair) itemOf(e *Entry, r rules) record.Item {
	obj := e.Object()
	item := record.Item{ID: e.ID, Markers: object.MarkersOf(obj), Data: p.before.dataOf(e)}
	item.Borrowed = slices.Contains(p.Borrowed, e.ID.Key(e.Path))
	switch {
	case !r.engine.Capabilities().InstallsReleases:
		item.AppliedBy = r.engine
	case !p.isHandedToFlux(e):
		item.AppliedBy = r.engine
		p.guessRelease(&item, e.Path, r.isHopeful)
	}
	if object.IsHook(obj) {
		item.Role = record.Hooked
	}
	if definition, isCRD := object.DefinitionOf(obj); isCRD {
		item.Defines = definition.Kind.String()
	}
	for _, claim := range p.before.byID[e.ID] {
		item.Paths = append(item.Paths, claim.Path)
	}
	return item
}

// dataOf returns what an entry of this side has to do with the data in claims.
func (s *side) dataOf(e *Entry) record.Data {
	obj := e.Object()
	data := record.DataOfShown(obj)
	isRendered := func(id object.ID) bool { return s.byID[id] != nil }
	data.MountsForeignClaim = !object.IsHook(obj) && record.MountsForeignClaim(e.ID, obj.Object, isRendered)
	return data
}

// recorded returns what a record would hold of the application at path. If its manifest
// cannot be read, the application is taken to prune, so that no deletion is played down.
func (p *pair) recorded(s *side, path string, override spec.PolicyOverride) record.Application {
	declaration := s.declarations[path].Object()
	application := record.Application{Policy: spec.DefaultPolicy(), Markers: object.MarkersOf(declaration)}
	hasFinalizer := slices.ContainsFunc(declaration.GetFinalizers(), spec.IsArgoCDFinalizer)
	application.Cascades = hasFinalizer || declaration.Object == nil || p.Unconfigured
	var set *spec.Set
	switch {
	case record.Parent(path) == "":
		set = p.Root.Set
		if p.Root.Application != nil {
			application.Policy = p.Root.Application.Policy
		}
	case p.Root.Templated && p.Root.Owns(path):
		// The configuration's template has generated it, so it has the default policy.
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
		application.Policy.Prune = set.MayDelete
		application.Preserves = set.PreserveResources
	}
	application.Policy = override.Over(application.Policy)
	return application
}
