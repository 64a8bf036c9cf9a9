// Package hidden keeps out of a plan the values that it may not show: sensitive values, values that charts
// generate, and the Secrets that charts look up.
//
// A tree is rendered twice. The shown render fills the plan. It has placeholders for those values, so no
// template can transform a value into something that is printed. The real render is made at apply, and only
// if the shown render had a placeholder. It takes the values from a Vault.
package hidden

import (
	"context"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Config is the part of a resource's configuration that bears on hidden values.
type Config struct {
	Root      tree.Root
	Sensitive Sensitive
	// Rotation is rotate_generated. A change of it has all values generated again.
	Rotation string
	// Offline forbids contact with a cluster, so that lookups find nothing.
	Offline bool
	// Decrypt is nil except in an apply. Without it even a real render has placeholders for encrypted values.
	Decrypt sops.Decrypter
}

// Prior is what a resource's private state says of its last apply. It is empty for a create.
type Prior struct {
	// ID is that of the record.
	ID           string
	Ledger       record.Ledger
	Items        []record.Item
	Applications record.Applications
	// Lost reports that the record is gone, so that only the live objects have the generated values.
	Lost bool
	// Renewal is what the refresh has found to be due.
	Renewal Renewal
	// Home is the cluster in which the last refresh or apply has seen the record.
	Home record.Home
}

// Rotates reports whether config asks for the generated values of prior to be replaced.
func Rotates(config Config, prior Prior) bool {
	return prior.ID != "" && config.Rotation != prior.Ledger.Rotation
}

// Cluster is what lookups read.
type Cluster struct {
	Fleet  *cluster.Fleet
	Pinner *pin.Pinner
	// Record returns the resource's stored record, or nil. It is called often, and has to cache.
	Record func(context.Context) (*record.Record, error)
}

// Usage is what one render has done with hidden values.
type Usage struct {
	// HasPlaceholders reports that the real render may differ from the shown one.
	HasPlaceholders bool
	// UsedSensitive reports that a Helm source has taken the sensitive values.
	UsedSensitive bool

	// answers are the placeholders that were given for generated values.
	answers []answer
	// revealed are the resource's own objects that a lookup was allowed to find.
	revealed []object.ID
	// found are the objects of others that a lookup has found.
	found []object.ID
	// tagged are the values that were given a tag.
	tagged []string
	// encrypted are the digests of the encrypted files whose values the provider writes.
	encrypted []string
}

// Generates reports whether a chart has asked for a generated value.
func (u Usage) Generates() bool { return len(u.answers) > 0 }

// Renewing returns the applications of which a certificate is renewed, by path.
func (u Usage) Renewing() []string {
	var paths []string
	for _, given := range u.answers {
		if given.history == renewed {
			paths = append(paths, given.application)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// Renderer supplies the hidden values, or their placeholders, to one render of a tree.
// It is safe for concurrent use.
type Renderer struct {
	config  Config
	prior   Prior
	cluster Cluster
	// vault is nil in the shown render.
	vault *Vault

	lock  sync.Mutex
	usage Usage
}

// NewRenderer returns the Renderer of a real render or, if vault is nil, of a shown one.
func NewRenderer(config Config, prior Prior, cluster Cluster, vault *Vault) *Renderer {
	return &Renderer{config: config, prior: prior, cluster: cluster, vault: vault}
}

// Usage returns what the render has done so far.
func (r *Renderer) Usage() Usage {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.usage
}

// tag returns what tells a value's placeholder from that of its former value. It notes the value for the mask
// that a create makes.
func (r *Renderer) tag(value string) string {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.usage.tagged = append(r.usage.tagged, value)
	return r.prior.Ledger.Mask.Tag(value)
}

// SensitiveValues returns the sensitive values or their placeholders, or nil if there are none.
func (r *Renderer) SensitiveValues() map[string]any {
	sensitive := r.config.Sensitive
	switch {
	case sensitive.IsEmpty():
		return nil
	case r.vault != nil:
		return object.MergeValues(sensitive.Values, r.vault.stored.WriteOnly)
	}
	return sensitive.placeholders(r.tag, r.prior.Ledger.Losses)
}

// SensitiveParameters returns the sensitive parameters or their placeholders.
func (r *Renderer) SensitiveParameters() map[string]string {
	if r.vault != nil {
		return r.config.Sensitive.Parameters
	}
	return r.config.Sensitive.parameterPlaceholders(r.tag)
}

// Applied returns the recorded manifest of a generated application that its set may not update, or nil.
func (r *Renderer) Applied(path string) map[string]any {
	shown := r.prior.Applications[path].Manifest
	if shown == nil || r.vault == nil {
		return shown
	}
	if real := r.vault.stored.Applications[record.UnderRoot(path, "")]; real != nil {
		return real
	}
	return shown
}

// RenderFunc renders an application in an environment of which only the fields about hidden values are set.
type RenderFunc func(render.Environment) (render.Result, error)

// attempt is one render of one application.
type attempt struct {
	result    render.Result
	err       error
	generator *generator
	lookups   *lookups
}

// attemptOptions allow a later attempt what the first may not do.
type attemptOptions struct {
	// reveal are own objects that its lookups may find, beside the visible ones.
	reveal []object.ID
	// renewsKeyless asks for new authorities in place of those whose keys may be lost.
	renewsKeyless bool
}

// Render renders one application, up to four times.
//
// A lookup does not find what the application itself has applied, so that a chart renders as it did the first
// time, with the values that it generated then. But a new version of the chart may ask for a value that it has
// never asked for. Then its own objects are revealed to it, so that it can reuse a password as it would under
// Helm. From then on they stay visible.
func (r *Renderer) Render(node *tree.Node, renderWith RenderFunc) (render.Result, error) {
	last := r.attempt(node, attemptOptions{}, renderWith)
	if r.needsOwnObjects(last) {
		reveal := last.lookups.withheld
		last = r.attempt(node, attemptOptions{reveal: reveal}, renderWith)
		// An object that a chart renders only while it is absent must not find itself.
		stillRendered := slices.DeleteFunc(slices.Clone(reveal), func(id object.ID) bool {
			return !renders(last.result, id)
		})
		if last.err == nil && len(stillRendered) < len(reveal) {
			last = r.attempt(node, attemptOptions{reveal: stillRendered}, renderWith)
		}
	}
	if last.generator.needsKeylessAuthority() {
		last = r.attempt(node, attemptOptions{reveal: last.lookups.reveal, renewsKeyless: true}, renderWith)
	}
	r.note(last)
	result := last.result
	result.Warnings = append(result.Warnings, slices.Compact(last.lookups.warnings)...)
	if engine := r.config.Root.Engine; result.Generated && engine.Delegates() {
		result.Warnings = append(result.Warnings, "A chart generates values. "+engine.Title()+
			" makes its own, and may regenerate them at any sync: the plan neither shows that nor reports it as drift.")
	}
	return result, last.err
}

// attempt renders an application once.
func (r *Renderer) attempt(node *tree.Node, options attemptOptions, renderWith RenderFunc) attempt {
	ledger := indexOf(r.prior.Ledger, r.config)
	a := attempt{
		generator: &generator{
			node: node, prior: r.prior, ledger: ledger, tag: r.tag, vault: r.vault,
			renewsKeyless: options.renewsKeyless,
		},
		lookups: &lookups{
			node: node, prior: r.prior, ledger: ledger, cluster: r.cluster, tag: r.tag, vault: r.vault,
			reveal: options.reveal, rotates: Rotates(r.config, r.prior),
		},
	}
	env := render.Environment{Generator: a.generator, Real: r.vault != nil}
	env.SOPS = r.sopsSettings()
	// With a cluster there is a record, which tells of any change of an encrypted value.
	env.NamesUnprintedSecrets = r.config.Offline
	if !r.config.Offline && !r.config.Root.Engine.Delegates() {
		env.Lookup = a.lookups.lookup
	}
	if r.config.Root.Owns(node.Path) {
		env.SensitiveValues = r.SensitiveValues()
		env.SensitiveParameters = r.SensitiveParameters()
	}
	a.result, a.err = renderWith(env)
	return a
}

// needsOwnObjects reports whether a chart that was denied its own objects has failed or has asked for a new value.
// Only the shown render of an update decides this. The real render follows the ledger.
func (r *Renderer) needsOwnObjects(first attempt) bool {
	isShownUpdate := r.vault == nil && r.prior.ID != ""
	if !isShownUpdate || Rotates(r.config, r.prior) || len(first.lookups.withheld) == 0 {
		return false
	}
	isNew := func(given answer) bool { return !first.generator.ledger.hasCall(given.Key) }
	return first.err != nil || slices.ContainsFunc(first.generator.answers, isNew)
}

// note adds the attempt that counts to the usage.
func (r *Renderer) note(a attempt) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if a.lookups.hasPlaceholders || a.result.Generated || a.result.UsedSensitiveValues {
		r.usage.HasPlaceholders = true
	}
	if len(a.result.Encrypted) > 0 && providerDecrypts(r.config.Root.Engine.Capabilities()) {
		r.usage.HasPlaceholders = true
		r.usage.encrypted = append(r.usage.encrypted, a.result.Encrypted...)
	}
	if a.result.UsedSensitiveValues {
		r.usage.UsedSensitive = true
	}
	r.usage.answers = append(r.usage.answers, a.generator.answers...)
	r.usage.revealed = append(r.usage.revealed, a.lookups.revealed...)
	r.usage.found = append(r.usage.found, a.lookups.found...)
}

func renders(result render.Result, id object.ID) bool {
	return slices.ContainsFunc(result.Manifests, func(manifest object.Manifest) bool {
		return object.KindOf(manifest.Unstructured) == id.GroupKind() && manifest.GetName() == id.Name
	})
}
