package plan

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A tree is rendered twice. The shown render, which fills the plan, has placeholders
// for sensitive, generated and looked-up secret values, so no template can transform one
// into something that is printed. The real render, at apply, has the values. It is the
// same pinner with a vault, and is made only if the shown one had a placeholder.

// secrecy is what one render has done with values that may not be shown.
type secrecy struct {
	lock sync.Mutex
	// substituted reports that the shown render differs from the real one.
	substituted bool
	// tagged are the values that were given a tag.
	tagged []string
	// calls are those that have asked for a generated value.
	calls []string
	// revealed are the resource's own objects that a lookup was shown, and found the objects of others.
	revealed, found []object.ID
	// usedSensitive reports that a Helm source has taken the sensitive values.
	usedSensitive bool
}

// tag returns the tag of a value, and notes it for the mask that a create makes.
func (p *pinner) tag(value string) string {
	p.secrecy.lock.Lock()
	defer p.secrecy.lock.Unlock()
	p.secrecy.tagged = append(p.secrecy.tagged, value)
	return p.given.Mask.Tag(value)
}

// attempt is one render of one application.
type attempt struct {
	*pinner
	node *tree.Node
	// reveal are more of its own objects that lookups may find.
	reveal []object.ID

	substituted             bool
	calls                   []string
	hidden, revealed, found []object.ID
	warnings                []string
}

// Render renders one application.
//
// A lookup does not find what the application itself has applied, so that a chart renders
// as it did the first time, with the values that it generated then. Only if the chart now
// asks for a value that it never has, as a new version of it may, are they shown to it,
// so that it can reuse a password as it would under Helm. From then on they stay visible.
func (p *pinner) Render(ctx context.Context, node *tree.Node, capabilities render.Capabilities) (render.Result, error) {
	a := &attempt{pinner: p, node: node}
	result, err := a.render(ctx, capabilities)
	isNew := func(call string) bool { return !slices.Contains(p.given.Calls, p.given.Mask.Digest(call)) }
	if p.vault == nil && p.given.ID != "" && len(a.hidden) > 0 && !p.isRotating() && (err != nil || slices.ContainsFunc(a.calls, isNew)) {
		a = &attempt{pinner: p, node: node, reveal: a.hidden}
		result, err = a.render(ctx, capabilities)
		// An object that a chart renders only while it is absent must not find itself.
		if stay := slices.DeleteFunc(slices.Clone(a.reveal), func(id object.ID) bool { return !renders(result, id) }); err == nil && len(stay) < len(a.reveal) {
			a = &attempt{pinner: p, node: node, reveal: stay}
			result, err = a.render(ctx, capabilities)
		}
	}
	result.Warnings = append(result.Warnings, slices.Compact(a.warnings)...)
	if engine := p.input.Root.Engine; result.Generated && engine != spec.Direct {
		result.Warnings = append(result.Warnings, "A chart generates values. "+engine.Title()+" makes its own, and may make them anew at any sync: the plan neither shows that nor reports it as drift.")
	}
	s := &p.secrecy
	s.lock.Lock()
	defer s.lock.Unlock()
	s.substituted = s.substituted || a.substituted || result.Generated || result.UsedSensitiveValues
	s.usedSensitive = s.usedSensitive || result.UsedSensitiveValues
	s.calls, s.revealed, s.found = append(s.calls, a.calls...), append(s.revealed, a.revealed...), append(s.found, a.found...)
	return result, err
}

func renders(result render.Result, id object.ID) bool {
	return slices.ContainsFunc(result.Manifests, func(manifest object.Manifest) bool {
		return object.KindOf(manifest.Unstructured) == id.GroupKind() && manifest.GetName() == id.Name
	})
}

func (p *pinner) isRotating() bool { return p.given.ID != "" && p.input.Rotation != p.given.Rotation }

func (a *attempt) render(ctx context.Context, capabilities render.Capabilities) (render.Result, error) {
	env := render.Environment{Fetcher: a, Charts: a, Capabilities: capabilities, Generator: a, Real: a.vault != nil}
	if !a.input.Offline && a.input.Root.Engine == spec.Direct {
		env.Lookup = a.lookup
	}
	if a.input.Root.Owns(a.node.Path) {
		env.SensitiveValues = a.sensitiveValues()
	}
	a.run.renders.Add(1)
	return render.Application(ctx, at(a.node.Spec, a.input.Delivered[a.node.Path]), env)
}

// call tells a call from the same one in another application. It goes by the
// destination and not by the path, so that a child which moves keeps its passwords.
func (a *attempt) call(key string) string {
	return a.node.Cluster + "/" + a.node.Spec.Destination.DefaultNamespace() + "/" + key
}

func (a *attempt) Placeholder(key string) string {
	call := a.call(key)
	a.calls = append(a.calls, call)
	return object.WithTag(object.Generated, a.tag(object.Canonical([]any{call, a.input.Rotation, a.given.Losses})))
}

func (a *attempt) Keep(key string, generate func() (json.RawMessage, error)) (json.RawMessage, error) {
	return a.vault.keep(a.call(key), generate)
}
