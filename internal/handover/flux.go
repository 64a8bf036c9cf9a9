package handover

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// fluxInterval is how often Flux looks again. An apply does not wait for it.
const fluxInterval = "10m"

// toFlux returns, for each source of each application, a Flux source and what applies it.
func toFlux(ctx context.Context, t *tree.Tree, env Environment) (handed []*tree.Object, err error) {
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
	err = eachOwn(t, func(node *tree.Node) error {
		if err := checkFlux(node); err != nil {
			return err
		}
		for i, resolved := range node.Sources {
			s := fluxSource{
				Resolved: resolved, env: env, repositories: repositories, node: node, automated: t.Root.Policy.Automates(),
				name: fluxName(node, i), revision: t.Reviewed[node.Path].Revisions[i],
			}
			s.objects = s.among(objects[node])
			manifests, err := s.translate(ctx)
			if err != nil {
				return err
			}
			if s.automated && s.readsSomeFiles() {
				t.Warnings = append(t.Warnings, tree.Warning{
					Path: node.Path, Summary: "Flux follows only the files of this plan",
					Detail: "Some files in " + s.Source.Path + " are left out, so Flux is given the others by name. Until the next apply it passes over a new file, " +
						"and prunes the objects of one that is renamed. A kustomization.yaml there avoids that.",
				})
			}
			for _, manifest := range manifests {
				handed = append(handed, hand(t.Root, node, manifest))
			}
		}
		t.Warnings = append(t.Warnings, fluxWarnings(node, objects[node])...)
		return nil
	})
	return handed, err
}

// fluxName is that of the objects for one of an application's sources.
func fluxName(node *tree.Node, position int) string {
	if position == 0 {
		return node.Spec.Name
	}
	return node.Spec.Name + "-" + strconv.Itoa(position+1)
}

// unsupported is the error for what Argo CD's model has and Flux's does not.
func unsupported(what, instead string) error {
	return hint.With(fmt.Errorf("%s cannot be handed to Flux", what), "%s Or use another engine.", instead)
}

// Flux puts an object's name into a label, and a second source adds to it.
const longestFluxName = 60

func checkFlux(node *tree.Node) error {
	if node.Cluster != "" {
		return unsupported("the destination "+node.Cluster, "Give that cluster a provider of its own, and a Flux.")
	} else if len(node.Spec.Name) > longestFluxName {
		return unsupported(fmt.Sprintf("a name of more than %d characters", longestFluxName), "Shorten it.")
	}
	releases := map[string]bool{}
	for _, resolved := range node.Sources {
		if resolved.Tool == "" {
			return unsupported("a source that only lends its files, as for $ref,", "Give the values in helm.values.")
		}
		if name := releaseName(node, resolved); resolved.Tool == render.Helm && releases[name] {
			return unsupported("a second chart with the release name "+name, "Give it its own helm.release_name.")
		} else if resolved.Tool == render.Helm {
			releases[name] = true
		}
		for _, manifest := range resolved.Manifests {
			if object.HasArgoHook(manifest.Unstructured) || object.IsHook(manifest.Unstructured) && resolved.Tool != render.Helm {
				return unsupported(fmt.Sprintf("%s: a sync hook", manifest.Origin), "Flux runs only the Helm hooks of a chart: move it there, or remove it.")
			}
		}
	}
	return nil
}

func fluxWarnings(node *tree.Node, objects []*tree.Object) (warnings []tree.Warning) {
	for _, obj := range objects {
		if spec.IsFluxConsumer(obj.ID.GroupKind()) || spec.IsNodeKind(obj.ID.GroupKind()) {
			warnings = append(warnings, tree.Warning{
				Path: node.Path, Summary: "Nested objects are not expanded", Detail: "The plan does not show what " + obj.ID.String() + " will apply.",
			})
		}
	}
	if len(node.Spec.IgnoreDifferences) > 0 {
		warnings = append(warnings, tree.Warning{
			Path: node.Path, Summary: "Flux does not know ignore_differences",
			Detail: "The plan passes over those fields, and Flux sets them whenever it applies. Leave them out of the source to keep the cluster's values.",
		})
	}
	return warnings
}

// fluxSource is one source of an application, on its way to Flux.
type fluxSource struct {
	render.Resolved
	env          Environment
	repositories []Repository
	node         *tree.Node
	// name is that of each of its Flux objects.
	name, revision string
	automated      bool
	// objects are those that it renders, with their manifests as written.
	objects map[*tree.Object]object.Manifest
}

// among finds the source's own among the placed objects of its application.
func (s fluxSource) among(placed []*tree.Object) map[*tree.Object]object.Manifest {
	written := map[object.ID]object.Manifest{}
	for _, manifest := range s.Manifests {
		id := object.IDOf("", manifest.Unstructured)
		for _, id.Namespace = range []string{"", cmp.Or(id.Namespace, s.node.Spec.Destination.DefaultNamespace())} {
			written[id] = manifest
		}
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

func fluxObject[Spec any](kind schema.GroupVersionKind, name string, fields Spec) map[string]any {
	obj := unstructured.Unstructured{Object: map[string]any{"spec": object.Unstructured(fields)}}
	obj.SetGroupVersionKind(kind)
	obj.SetName(name)
	return obj.Object
}

// inlinePatches refuses a patch in a file, and one with options.
func inlinePatches(patches []spec.KustomizePatch) ([]spec.KustomizePatch, error) {
	if slices.ContainsFunc(patches, func(patch spec.KustomizePatch) bool { return patch.Path != "" || len(patch.Options) > 0 }) {
		return nil, unsupported("a patch with a path or options", "Give its text in patch.")
	}
	patches = slices.Clone(patches)
	for i, patch := range patches {
		// Flux takes a patch that begins with a bracket for JSON.
		if text := []byte(strings.TrimSpace(patch.Patch)); bytes.HasPrefix(text, []byte("[")) && !json.Valid(text) {
			converted, err := yaml.YAMLToJSON(text)
			if err != nil {
				return nil, err
			}
			patches[i].Patch = string(converted)
		}
	}
	return patches, nil
}
