package hidden

import (
	"context"
	"testing"
	"testing/fstest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// chart holds templates by their file names.
type chart map[string]string

func (c chart) Fetch(context.Context, string, string) (render.Snapshot, error) {
	files := fstest.MapFS{"app/Chart.yaml": {Data: []byte("apiVersion: v2\nname: shop\nversion: 1.0.0\n")}}
	for name, text := range c {
		files["app/templates/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return render.Snapshot{FS: files}, nil
}

func (chart) SameRepository(a, b string) bool { return a == b }

// resource takes one application through its applies. Its objects are what the last real render has made them.
type resource struct {
	t       *testing.T
	release string
	config  Config
	prior   Prior
	record  *record.Record
	vault   *Vault
	objects map[object.ID]record.Forms
}

func newResource(t *testing.T) *resource {
	return &resource{t: t, release: "shop", config: Config{Offline: true}}
}

func (r *resource) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *resource) render(c chart, prior Prior, vault *Vault) (*tree.Tree, Usage) {
	r.t.Helper()
	node := &tree.Node{Path: r.release, Spec: spec.Application{
		Name: r.release, Sources: []spec.Source{{RepoURL: "https://git.example.com/shop", Path: "app"}},
	}}
	renderer := NewRenderer(r.config, prior, Cluster{}, vault)
	result, err := renderer.Render(node, func(env render.Environment) (render.Result, error) {
		env.Fetcher = c
		return render.Application(r.t.Context(), node.Spec, env)
	})
	r.must(err)
	rendered := &tree.Tree{}
	for _, manifest := range result.Manifests {
		obj := &tree.Object{Manifest: manifest, ID: object.IDOf("", manifest.Unstructured)}
		rendered.Objects = append(rendered.Objects, obj)
	}
	return rendered, renderer.Usage()
}

// apply takes the steps of plan.Run.Realize, and stores what an apply would.
func (r *resource) apply(c chart) {
	r.t.Helper()
	shown, usage := r.render(c, r.prior, nil)
	prior := r.prior
	prior.Ledger = BeginLedger(r.config, r.prior, usage)
	vault, err := OpenVault(r.config, prior, r.record, nil, usage)
	r.must(err)
	renderReal := func() (*tree.Tree, error) {
		real, _ := r.render(c, prior, vault)
		return vault.Pair(shown, real)
	}
	paired, err := renderReal()
	r.must(err)
	if !Rotates(r.config, r.prior) {
		standing := Standing{Prior: prior, Record: r.record, Live: r.live, Compared: r.compared}
		paired, err = vault.Inherit(r.t.Context(), paired, standing, renderReal)
		r.must(err)
	}
	r.must(CheckUnchanged(paired, r.record))
	ledger := vault.WithKeyless(r.config, FinishLedger(prior.Ledger, r.config, shown, usage, Usage{}))

	r.vault, r.record, r.objects = vault, &record.Record{}, map[object.ID]record.Forms{}
	for _, obj := range paired.Objects {
		item := record.Item{ID: obj.ID, File: obj.Origin.File}
		r.record.Entries = append(r.record.Entries, &record.Entry{Item: item, Forms: obj.Forms(), UID: "1"})
		r.objects[obj.ID] = obj.Forms()
	}
	r.record.Begin(ledger, vault.Stored())
	r.record.Finish(ledger)
	r.prior = Prior{ID: "shop", Ledger: ledger, Items: r.record.Items()}
}

func (r *resource) live(
	_ context.Context, id object.ID, _ *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	if forms, exists := r.objects[id]; exists {
		return forms.Object(), nil
	}
	return nil, nil
}

func (r *resource) compared(obj *tree.Object) (before, after map[string]any) {
	return r.objects[obj.ID].AsShown(), obj.Object
}

func (r *resource) loseRecord() {
	r.record = nil
	r.prior.Lost = true
	r.prior.Ledger.Losses++
}

// forget leaves only the objects, as a destroy that releases them does.
func (r *resource) forget() { r.record, r.prior = nil, Prior{} }

// applyAsEarlierRelease applies as a release did that made each tag from its call's key, and kept none.
func (r *resource) applyAsEarlierRelease(c chart) {
	_, usage := r.render(c, r.prior, nil)
	r.prior.Ledger = record.Ledger{Mask: r.prior.Ledger.Mask, Rotation: r.config.Rotation}
	for _, given := range usage.answers {
		r.prior.Ledger.Calls = append(r.prior.Ledger.Calls, r.prior.Ledger.Mask.Digest(given.Key))
	}
	r.apply(c)
	r.prior.Ledger.Tags, r.prior.Ledger.Slots, r.record.Vault.Purposes = nil, nil, nil
}

func (r *resource) refreshAfter(days int) {
	now := time.Now().AddDate(0, 0, days)
	if len(HoldersOfDue(r.record, now)) > 0 {
		r.prior.Renewal.Slots = r.vault.DueSlots(r.config, r.prior.Ledger, now)
	}
}

// values returns what the Secrets hold and what the plan has shown of that, by key.
func (r *resource) values() (real, shown map[string]string) {
	real, shown = map[string]string{}, map[string]string{}
	for _, forms := range r.objects {
		for key := range object.Map(forms.Manifest, "data") {
			real[key] = decoded(object.String(forms.Manifest, "data", key))
			shown[key] = decoded(object.String(forms.AsShown(), "data", key))
		}
	}
	return real, shown
}
