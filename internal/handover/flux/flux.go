// Package flux translates a tree into the sources, HelmReleases and Kustomizations that Flux is given.
package flux

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// defaultInterval is how often Flux looks again. An apply does not wait for it.
const defaultInterval = "10m"

// fetchTimeout replaces Flux's one minute, which is too short for a clone of a long history.
const fetchTimeout = "5m"

// Translator hands trees to Flux.
type Translator struct{}

// Translate returns, for each source of each application, a Flux source and the object that applies it.
func (Translator) Translate(ctx context.Context, t *tree.Tree, env translation.Environment) ([]*tree.Object, error) {
	repositories, err := env.Repositories(ctx)
	if err != nil {
		return nil, err
	}
	objects := map[*tree.Node][]*tree.Object{}
	for _, obj := range t.Objects {
		for _, node := range obj.Claimants {
			objects[node] = append(objects[node], obj)
		}
	}
	var handed []*tree.Object
	err = translation.ForEachOwned(t, func(node *tree.Node) error {
		if err := checkApplication(node); err != nil {
			return err
		}
		for i, resolved := range node.Sources {
			s := fluxSource{
				Resolved:     resolved,
				env:          env,
				repositories: repositories,
				node:         node,
				automated:    t.Root.Policy.Automates(),
				name:         objectName(node, i),
				revision:     t.Reviewed[node.Path].Revisions[i],
				tunesFetch:   t.Reviewed[node.Path].TunesFetch,
			}
			s.objects = s.among(objects[node])
			manifests, err := s.translate(ctx)
			if err != nil {
				return err
			}
			if s.automated && s.readsSomeFiles() {
				t.Warnings = append(t.Warnings, s.someFilesWarning())
			}
			for _, manifest := range manifests {
				handed = append(handed, translation.NewObject(t.Root, node, manifest))
			}
		}
		t.Warnings = append(t.Warnings, warningsOf(t.Root, node, objects[node])...)
		return nil
	})
	return handed, err
}

// objectName is the name of the Flux objects for one of an application's sources.
func objectName(node *tree.Node, position int) string {
	if position == 0 {
		return node.Spec.Name
	}
	return node.Spec.Name + "-" + strconv.Itoa(position+1)
}

// fluxSource is one source of an application, on its way to Flux.
type fluxSource struct {
	render.Resolved
	env          translation.Environment
	repositories []spec.Repository
	node         *tree.Node
	// name is the name of each of its Flux objects.
	name       string
	revision   string
	automated  bool
	tunesFetch bool
	// objects are those that the source renders, with their manifests as written.
	objects map[*tree.Object]object.Manifest
}

// among finds the source's objects among the placed objects of its application.
func (s fluxSource) among(placed []*tree.Object) map[*tree.Object]object.Manifest {
	written := map[object.ID]object.Manifest{}
	for _, manifest := range s.Manifests {
		id := object.IDOf("", manifest.Unstructured)
		// The manifest does not tell whether its kind has a namespace, so it is noted under both IDs.
		id.Namespace = cmp.Or(id.Namespace, s.node.Spec.Destination.DefaultNamespace())
		written[id] = manifest
		id.Namespace = ""
		written[id] = manifest
	}
	own := map[*tree.Object]object.Manifest{}
	for _, obj := range placed {
		if manifest, found := written[obj.ID]; found {
			own[obj] = manifest
		}
	}
	return own
}

func (s fluxSource) translate(ctx context.Context) ([]map[string]any, error) {
	var ignore string
	var err error
	if s.Tool == render.Directory {
		if ignore, err = s.ignoreRules(); err != nil {
			return nil, err
		}
	}
	from, manifests, err := s.origin(ctx, ignore)
	if err != nil {
		return nil, err
	}
	consumer := s.kustomization
	if s.Tool == render.Helm {
		consumer = s.helmRelease
	}
	more, err := consumer(from)
	return append(manifests, more...), err
}

// reference names an object of the same namespace.
type reference struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name"`
}

func newManifest[Spec any](kind schema.GroupVersionKind, name string, fields Spec) map[string]any {
	obj := unstructured.Unstructured{Object: map[string]any{"spec": object.Unstructured(fields)}}
	obj.SetGroupVersionKind(kind)
	obj.SetName(name)
	return obj.Object
}

// inlinePatches refuses a patch in a file, and one with options.
func inlinePatches(patches []spec.KustomizePatch) ([]spec.KustomizePatch, error) {
	isNotInline := func(patch spec.KustomizePatch) bool { return patch.Path != "" || len(patch.Options) > 0 }
	if slices.ContainsFunc(patches, isNotInline) {
		return nil, unsupported("a patch with a path or options", "Give its text in patch.")
	}
	patches = slices.Clone(patches)
	for i, patch := range patches {
		// Flux takes a patch that begins with a bracket for JSON.
		text := []byte(strings.TrimSpace(patch.Patch))
		if bytes.HasPrefix(text, []byte("[")) && !json.Valid(text) {
			converted, err := yaml.YAMLToJSON(text)
			if err != nil {
				return nil, err
			}
			patches[i].Patch = string(converted)
		}
	}
	return patches, nil
}
