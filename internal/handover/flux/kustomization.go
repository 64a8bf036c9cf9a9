package flux

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

type kustomizationSpec struct {
	Interval        string                `json:"interval"`
	SourceRef       reference             `json:"sourceRef"`
	Path            string                `json:"path"`
	Prune           bool                  `json:"prune"`
	DeletionPolicy  string                `json:"deletionPolicy"`
	Force           bool                  `json:"force,omitempty"`
	TargetNamespace string                `json:"targetNamespace,omitempty"`
	NamePrefix      string                `json:"namePrefix,omitempty"`
	NameSuffix      string                `json:"nameSuffix,omitempty"`
	Images          []types.Image         `json:"images,omitempty"`
	Components      []string              `json:"components,omitempty"`
	Patches         []spec.KustomizePatch `json:"patches,omitempty"`

	IgnoreMissingComponents bool `json:"ignoreMissingComponents,omitempty"`
}

func (s fluxSource) kustomization(from reference) (manifests []map[string]any, err error) {
	edits := *cmp.Or(s.Source.Kustomize, &spec.Kustomize{})
	unsupportedEdits := len(edits.CommonLabels) + len(edits.CommonAnnotations) +
		len(edits.Replicas) + len(edits.APIVersions)
	if unsupportedEdits > 0 || edits.KubeVersion != "" {
		return nil, unsupported("kustomize.common_labels, common_annotations, replicas, kube_version or api_versions",
			"Move it into the kustomization.")
	}
	policy := s.node.Spec.Policy
	fields := kustomizationSpec{
		Interval:                defaultInterval,
		SourceRef:               from,
		Path:                    "./" + path.Clean(s.Source.Path),
		Prune:                   policy.Prune,
		DeletionPolicy:          "WaitForTermination",
		Force:                   spec.Option("Force", policy.SyncOptions) == "true",
		TargetNamespace:         edits.Namespace,
		NamePrefix:              edits.NamePrefix,
		NameSuffix:              edits.NameSuffix,
		Components:              edits.Components,
		IgnoreMissingComponents: edits.IgnoreMissingComponents,
	}
	for _, override := range edits.Images {
		image, err := kustomize.ParseImage(override)
		if err != nil {
			return nil, err
		}
		if strings.ContainsAny(override, "*$") {
			return nil, unsupported("the image "+override, "Write it without * and variables.")
		}
		fields.Images = append(fields.Images, image)
	}
	if fields.Patches, err = inlinePatches(edits.Patches); err != nil {
		return nil, err
	}
	if fields.TargetNamespace == "" {
		s.fillNamespace(&fields)
	}
	return []map[string]any{newManifest(spec.Kustomization, s.name, fields)}, nil
}

// fillNamespace gives the destination's namespace to the objects that name none. targetNamespace
// would also move those that name another, and rename a Namespace, so those cases get patches.
func (s fluxSource) fillNamespace(fields *kustomizationSpec) {
	namespace := s.node.Spec.Destination.DefaultNamespace()
	isUniform := true
	var patches []spec.KustomizePatch
	byID := func(a, b *tree.Object) int { return a.ID.Compare(b.ID) }
	for _, obj := range slices.SortedFunc(maps.Keys(s.objects), byID) {
		isElsewhere := obj.ID.Namespace != "" && obj.ID.Namespace != namespace
		isOtherNamespace := obj.ID.GroupKind() == object.Namespace && obj.ID.Name != namespace
		if isElsewhere || isOtherNamespace {
			isUniform = false
		}
		if obj.ID.Namespace != "" && s.objects[obj].GetNamespace() == "" {
			// Patches come before the prefix and the suffix.
			name := strings.TrimSuffix(strings.TrimPrefix(obj.ID.Name, fields.NamePrefix), fields.NameSuffix)
			patches = append(patches, spec.KustomizePatch{
				Target: &spec.PatchTarget{
					Group: obj.ID.Group, Kind: obj.ID.Kind, Name: regexp.QuoteMeta(name), Namespace: "default",
				},
				Patch: fmt.Sprintf(`[{"op": "add", "path": "/metadata/namespace", "value": %q}]`, namespace),
			})
		}
	}
	if isUniform {
		fields.TargetNamespace = namespace
	} else {
		fields.Patches = append(fields.Patches, patches...)
	}
}

var gitignoreEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// ignoreRules keep from Flux the files of a plain directory that the plan has not read.
// Without them Flux would read every file below the directory.
func (s fluxSource) ignoreRules() (string, error) {
	options := *cmp.Or(s.Source.Directory, &spec.Directory{})
	var files []string
	for _, manifest := range s.Manifests {
		file := manifest.Origin.File
		if extension := path.Ext(file); extension != ".yaml" && extension != ".yml" {
			return "", unsupported(file+", which is JSON or Jsonnet,", "Commit its objects as YAML.")
		}
		files = append(files, "!/"+gitignoreEscapes.Replace(file))
	}
	// Patterns also take the files that later commits add.
	if s.automated && !s.readsSomeFiles() {
		dir := path.Join("/", gitignoreEscapes.Replace(s.Source.Path))
		if options.Recurse {
			dir = path.Join(dir, "**")
		}
		files = []string{"!" + path.Join(dir, "*.yaml"), "!" + path.Join(dir, "*.yml")}
	}
	return "/*\n" + strings.Join(slices.Compact(files), "\n") + "\n", nil
}

func (s fluxSource) someFilesWarning() tree.Warning {
	return tree.Warning{
		Path: s.node.Path,
		Code: warncode.FluxFixedFiles,
		Detail: "Some files in " + s.Source.Path + " are left out, so Flux is given the others by name. " +
			"Until the next apply it passes over a new file, and prunes the objects of one that is renamed. " +
			"A kustomization.yaml there avoids that.",
	}
}

// readsSomeFiles reports a plain directory of which the plan has left YAML files out.
func (s fluxSource) readsSomeFiles() bool {
	options := *cmp.Or(s.Source.Directory, &spec.Directory{})
	return s.Tool == render.Directory && (options.Include+options.Exclude != "" || s.HasSkipped)
}
