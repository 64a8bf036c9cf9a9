package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/predecessor"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Until the first apply of a resource that was moved in or imported has finished, a refresh fills its rendered map
// with the predecessor's objects. The plan is then an ordinary diff from what runs.

// Inheritance is what private state knows of the objects of a predecessor.
type Inheritance struct {
	predecessor.Clues

	// Keys holds, by predecessor.Name, the key of each object that the last refresh has found. It is empty for an
	// object that the record shows, and Keys is nil if the predecessor was not found.
	Keys map[string]string `json:"keys,omitzero"`
	// Cluster is where it was found, and Revision that of its release then.
	Cluster  string `json:"cluster,omitempty"`
	Revision int    `json:"revision,omitempty"`
}

// Inherit adds to a refreshed state the objects of its predecessor that the resource has not applied yet.
func (r *Run) Inherit(ctx context.Context, state State, display Display) (State, error) {
	memory := state.Memory
	running, err := r.findPredecessor(ctx, memory, r.search(memory).Find)
	if err != nil {
		return state, fmt.Errorf("reading %s: %w", memory.Predecessor, err)
	}
	return inherit(state, running, display), nil
}

func inherit(state State, running *predecessor.Running, display Display) State {
	memory := state.Memory
	state.Memory.Inheritance = Inheritance{Clues: memory.Inheritance.Clues}
	if memory.ID == "" {
		state.Rendered = nil
	}
	if running == nil {
		return state
	}
	// A refresh has no configuration. Before there is a record, the predecessor's name stands in for the root's.
	_, root := record.SplitID(memory.ID)
	root = cmp.Or(root, memory.Predecessor.Release, pathOf(memory.Mask.ShownID(memory.Predecessor.Object).Name))
	recorded := map[object.ID]string{}
	for _, item := range memory.Items {
		recorded[item.ID] = item.Path()
	}

	for _, obj := range running.Objects {
		isTemplated := obj.Templated || memory.Predecessor.Release != ""
		state.Memory.HashedNames = state.Memory.HashedNames.With(obj.Cluster, obj.Manifest, isTemplated)
	}
	m, mask, keys := newRenderedMap(display, state), running.Secrets.Masker(), map[string]string{}
	for _, obj := range running.Objects {
		name := predecessor.Name(obj.ID, obj.Manifest)
		if obj.Live != nil && owner.Of(obj.Live) != "" {
			keys[name] = ""
			continue
		}
		path := cmp.Or(recorded[obj.ID], root)
		if len(obj.Paths) > 0 {
			path = obj.Path()
		}
		keys[name] = m.freeKey(obj.ID, path)
		m.addHook(obj.ID, path, mask(obj.Manifest))
	}
	state.Rendered = record.Merged(state.Rendered, m.entries)
	state.Memory.Inheritance.Keys = keys
	state.Memory.Inheritance.Cluster = running.Cluster
	state.Memory.Inheritance.Revision = running.Release.Number
	return state
}

// pathOf makes a path of an object's name, which may have the characters that end one.
var pathOf = strings.NewReplacer(":", "-", "@", "-").Replace

func (r *Run) search(memory Memory) predecessor.Search {
	return predecessor.Search{
		Clusters: r.Clusters, From: memory.Predecessor, Clues: memory.Inheritance.Clues, ID: memory.ID,
	}
}

// findPredecessor returns what find does, unless the predecessor is an Application or a set.
func (r *Run) findPredecessor(
	ctx context.Context, memory Memory, find func(context.Context) (*predecessor.Running, error),
) (*predecessor.Running, error) {
	id := memory.Predecessor.Object
	if !spec.IsNodeKind(id.GroupKind()) {
		return find(ctx)
	}
	named := &unstructured.Unstructured{}
	named.SetGroupVersionKind(id.GroupKind().WithVersion(spec.ArgoCDVersion))
	named.SetName(id.Name)
	live, err := r.Live(ctx, id, named)
	if !memory.Predecessor.Has(live) {
		return nil, err
	}
	return r.runningTree(ctx, live)
}

// ManifestOf returns what someone has stated of a running Application or set.
func ManifestOf(live *unstructured.Unstructured) *unstructured.Unstructured {
	manifest := &unstructured.Unstructured{Object: map[string]any{"spec": live.Object["spec"]}}
	manifest.SetGroupVersionKind(live.GroupVersionKind())
	manifest.SetNamespace(live.GetNamespace())
	manifest.SetName(live.GetName())
	manifest.SetLabels(live.GetLabels())
	annotations := live.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	if len(annotations) > 0 {
		manifest.SetAnnotations(annotations)
	}
	return manifest
}

// runningTree returns a running Application or set with its workloads. Argo CD keeps no manifests of those, so they
// are rendered at the revisions that it has synced. If that fails, only the object itself is returned.
func (r *Run) runningTree(ctx context.Context, live *unstructured.Unstructured) (*predecessor.Running, error) {
	manifest := ManifestOf(live)
	own := predecessor.Object{Manifest: manifest.Object, Live: live}
	own.ID = object.IDOf(cluster.Home, live)
	rendering, err := r.renderRunning(ctx, manifest.DeepCopy(), object.Map(live.Object, "status"))
	if err != nil {
		//nolint:nilerr // The plan shows the rest as new.
		return &predecessor.Running{Objects: []predecessor.Object{own}}, nil
	}
	var objects []predecessor.Object
	for _, obj := range slices.Concat(rendering.Objects, rendering.Hooks) {
		one, exists, err := r.runningWorkload(ctx, obj)
		if err != nil {
			return nil, err
		}
		if exists {
			objects = append(objects, one)
		}
	}
	values := object.Map(manifest.Object, "spec", "source", "helm")
	secrets := predecessor.SecretsOf(values, predecessor.Clues{}, objects)
	return &predecessor.Running{Objects: objects, Secrets: secrets}, nil
}

func (r *Run) renderRunning(
	ctx context.Context, manifest *unstructured.Unstructured, status map[string]any,
) (_ *Rendering, err error) {
	root := tree.Root{Engine: spec.ArgoCD, Manifest: manifest.Object}
	if object.KindOf(manifest) == spec.SetKind {
		root.Set = &spec.Set{}
		*root.Set, err = spec.SetFromManifest(manifest.Object)
	} else {
		root.Application = &spec.Application{}
		*root.Application, err = spec.FromManifest(manifest.Object)
	}
	if err != nil {
		return nil, err
	}
	synced := object.Map(status, "operationState", "syncResult")
	revisions, _, _ := unstructured.NestedStringSlice(synced, "revisions")
	if revision := object.String(synced, "revision"); revision != "" {
		revisions = []string{revision}
	}
	return r.Render(ctx, Input{Root: root.ForEngine(), Delivered: map[string][]string{root.Name(): revisions}}, Memory{})
}

// runningWorkload writes the drift of a controller's object into its render.
func (r *Run) runningWorkload(ctx context.Context, obj *tree.Object) (_ predecessor.Object, exists bool, err error) {
	one := predecessor.Object{Item: itemOf(obj), Manifest: obj.Object}
	masked := obj.DeepCopy()
	object.Mask{}.Conceal(obj.ID.Cluster, masked)
	hasGeneratedValue := strings.Contains(object.Canonical(masked.Object), object.Generated)
	if object.IsHook(obj.Unstructured) || !r.Clusters.Reaches(ctx, obj.ID.Cluster) {
		return one, true, nil
	}
	one.Live, err = r.Live(ctx, obj.ID, obj.Unstructured)
	if one.Live == nil {
		return one, false, err
	}
	if !hasGeneratedValue && !obj.LacksSecrets {
		one.Manifest = drift.AsRunning(obj.Object, one.Live, func(string) bool { return false })
	}
	return one, true, nil
}
