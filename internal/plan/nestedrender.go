package plan

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// Nested is what Flux applies below the objects of a resource. A plan shows it and an apply awaits it, but it is
// in no record, so nothing of the provider's writes or deletes it.
type Nested struct {
	*tree.Tree
	// Pins are those that it has used, and Previews the overrides that have given it other content.
	Pins     pin.Pins
	Previews []pin.Override
	// key identifies all that it has depended on, apart from pins.
	key string
}

// RenderNested returns the tree below a rendering's Flux objects, or nil if there is none or it is not asked for.
// What cannot be rendered is the Failure of a node, and never an error.
func (r *Run) RenderNested(ctx context.Context, in Input, memory Memory, own *Rendering) *Nested {
	hasSome := own.HasFluxNodes() || len(memory.Nested) > 0
	if !in.Root.ShowsNested || in.Offline || !hasSome {
		return nil
	}
	pins := memory.Pins.With(own.Pins)
	key := object.Digest([]any{in.Digest(), memory.Mask.Key, hidden.ManifestsOf(own.Tree)})
	stored, _ := r.nested.Load(in.ID())
	if earlier, found := stored.(*Nested); found && earlier.key == key && pins.AgreesWith(earlier.Pins) {
		return earlier
	}

	env := nestedEnvironment{r.newEnvironment(in, Memory{Pins: pins}, nil, nil), memory.Mask, pins}
	// Flux makes its own generated values, and does its own lookups.
	env.renderer = hidden.NewRenderer(hidden.Config{Root: in.Root, Offline: true}, hidden.Prior{}, hidden.Cluster{}, nil)
	var t *tree.Tree
	below := tree.Below{Tree: own.Tree, Live: env.live, MaskSecret: maskerOf(memory.Mask)}
	expanded, err := tree.ExpandBelow(ctx, below, env)
	if err == nil {
		t, err = expanded.Place(ctx, env)
	}
	if err != nil {
		t = failedTree(in.Root, err)
	}
	nested := &Nested{Tree: t, Pins: env.pinner.Used(), Previews: env.fetcher.Previews(), key: key}
	r.nested.Store(in.ID(), nested)
	return nested
}

// maskerOf returns placeholders that follow only the value once the mask has a key, so that a Secret can be renamed.
func maskerOf(mask object.Mask) flux.Masker {
	return func(use flux.SecretUse) string {
		tag := mask.Tag(use.Content())
		if tag != "" {
			use.Secret = ""
		}
		return use.Mask(tag)
	}
}

func failedTree(root tree.Root, err error) *tree.Tree {
	return &tree.Tree{Root: root, Nodes: []*tree.Node{{Path: root.Name(), Failure: err}}}
}

// RenderForRefresh returns the render that the next plan will make of a refreshed resource, and the tree below it.
// Both are nil if the sources cannot be rendered, which that plan reports.
func (r *Run) RenderForRefresh(ctx context.Context, in Input, memory Memory) (*Rendering, *Nested) {
	own, err := r.Render(ctx, in.forRefresh(memory), memory)
	if err != nil {
		return nil, nil
	}
	return own, r.RenderNested(ctx, in, memory, own)
}

// MayShowNested is false while the nested tree may be running and state has yet to learn of it, as after an upgrade or
// a move. A plan would show all of it as new.
func (m Memory) MayShowNested() bool {
	return m.KnowsNested || m.ID == "" && m.Predecessor == owner.Predecessor{}
}

// nestedEnvironment allows for the clusters that only Flux reaches, and for sources that the provider cannot read.
type nestedEnvironment struct {
	*environment
	mask  object.Mask
	given pin.Pins
}

func (e nestedEnvironment) reaches(ctx context.Context, name string) bool {
	return e.run.Clusters.Reaches(ctx, name)
}

func (e nestedEnvironment) Capabilities(ctx context.Context, name string) (render.Capabilities, error) {
	if !e.reaches(ctx, name) {
		return render.Capabilities{APIVersions: e.input.APIVersions}, nil
	}
	return e.environment.Capabilities(ctx, name)
}

func (e nestedEnvironment) IsNamespaced(ctx context.Context, name string, kind schema.GroupVersionKind) (bool, error) {
	if !e.reaches(ctx, name) {
		return offlineScopes{}.IsNamespaced(ctx, name, kind)
	}
	return servedScopes{e.run.Clusters}.IsNamespaced(ctx, name, kind)
}

// Render pins that a source is out of reach, so that the apply does not render more than its plan did.
func (e nestedEnvironment) Render(
	ctx context.Context, node *tree.Node, has render.Capabilities,
) (render.Result, error) {
	question := "unavailable " + e.mask.Digest(node.Path+" "+node.Spec.Digest())
	var cause string
	if json.Unmarshal(e.given.Answers[question], &cause) != nil {
		result, err := e.environment.Render(ctx, node, has)
		if !gap.IsUnavailable(err) {
			return result, err
		}
		cause = object.WithoutHashes(gap.Of("", err).String())
	}
	cause, _ = pin.Ask(ctx, e.pinner, question, func() (string, error) { return cause, nil })
	return render.Result{}, gap.Unavailable(errors.New(cause))
}

// live returns what a reference finds in the cluster, or nil. Of a Secret, only that it exists is pinned.
func (e nestedEnvironment) live(
	ctx context.Context, id object.ID, apiVersion string,
) (*unstructured.Unstructured, error) {
	fields, err := pin.Ask(ctx, e.pinner, "reference "+id.String(), func() (map[string]any, error) {
		obj, err := e.get(ctx, id, apiVersion)
		if obj == nil || e.isOfThisRun(obj) {
			return nil, err
		}
		return referredPart(obj), nil
	})
	switch {
	case fields == nil:
		return nil, err
	case id.GroupKind() == object.Secret:
		return e.get(ctx, id, apiVersion)
	}
	return &unstructured.Unstructured{Object: fields}, nil
}

// isOfThisRun reports an object that another resource has made in this apply. The reviewed plan has not found it.
func (e nestedEnvironment) isOfThisRun(obj *unstructured.Unstructured) bool {
	created, began := obj.GetCreationTimestamp().Time, e.run.began
	if began.IsZero() {
		return false
	}
	// The server drops the fractions of a second.
	return created.After(began) || e.run.IsApplying() && !created.Before(began.Truncate(time.Second))
}

// get takes an object that it may not read for one that is missing.
func (e nestedEnvironment) get(
	ctx context.Context, id object.ID, apiVersion string,
) (*unstructured.Unstructured, error) {
	if !e.reaches(ctx, id.Cluster) || object.HoldsPlaceholder(id.String()) {
		return nil, nil
	}
	wanted := &unstructured.Unstructured{}
	wanted.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, id.Kind))
	wanted.SetName(id.Name)
	obj, err := e.run.Live(ctx, id, wanted)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return obj, err
}

// referredPart returns what a reference reads of an object, as far as private state may have that.
func referredPart(obj *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(obj.Object)
	maps.DeleteFunc(fields, func(name string, _ any) bool {
		isContent := name == "spec" || name == "data" && object.KindOf(obj) != object.Secret
		return !isContent && !slices.Contains([]string{"apiVersion", "kind"}, name)
	})
	if url := object.String(fields, "spec", "url"); url != "" {
		object.Map(fields, "spec")["url"] = source.Redact(url)
	}
	part := &unstructured.Unstructured{Object: fields}
	object.ReplaceCredentials(part, func(string, string) string { return object.Sensitive })
	return fields
}
