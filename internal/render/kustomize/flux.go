package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// errChartsUnderFlux refuses the helmCharts of a kustomization that Flux will build.
var errChartsUnderFlux = hint.With(errors.New("it has helmCharts, which Flux does not build"),
	"Install the chart by itself: with a HelmRelease, or as another source of the application.")

// readForFlux returns the top kustomization as kustomize-controller writes it before a build.
func readForFlux(m *mount, dir string, build *spec.FluxKustomize) (*kustomization, error) {
	own, err := FilesIn(m.files, dir)
	if err != nil {
		return nil, err
	}
	var k *kustomization
	isGenerated := len(own) == 0 || len(build.Files) > 0
	if isGenerated {
		k, err = generateKustomization(m, dir, build.Files)
	} else {
		k, err = readKustomization(m, dir, nil)
	}
	if err != nil {
		return nil, err
	}
	// These are how Flux keeps Kustomize from refusing an empty file, and they show on the objects.
	switch {
	case len(k.Resources) > 0:
	case isGenerated:
		k.Namespace = "_placeholder"
	default:
		k.BuildMetadata = []string{types.OriginAnnotations}
	}
	return k, k.editForFlux(build.FluxEdits)
}

// generateKustomization lists the files or, if there are none, the manifests below dir.
func generateKustomization(m *mount, dir string, files []string) (_ *kustomization, err error) {
	if len(files) == 0 {
		if files, err = manifestsBelow(m.files, dir); err != nil {
			return nil, err
		}
	}
	k := &kustomization{mount: m, dir: dir, file: path.Join(dir, generatedKustomization), document: []byte("{}")}
	for _, file := range files {
		k.Resources = append(k.Resources, "./"+strings.TrimPrefix(file, dir+"/"))
	}
	k.FixKustomization()
	return k, nil
}

// manifestsBelow returns the YAML files below dir. A directory with a kustomization stands for all that it holds.
func manifestsBelow(files repository.Files, dir string) (found []string, _ error) {
	entries, err := files.List(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !entry.IsDir() {
			if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" {
				found = append(found, name)
			}
			continue
		}
		own, err := FilesIn(files, name)
		below := []string{name}
		if err == nil && len(own) == 0 {
			below, err = manifestsBelow(files, name)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, below...)
	}
	return found, nil
}

func (k *kustomization) editForFlux(edits spec.FluxEdits) error {
	k.Namespace = cmp.Or(edits.TargetNamespace, k.Namespace)
	k.NamePrefix = cmp.Or(edits.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(edits.NameSuffix, k.NameSuffix)
	if len(edits.BuildMetadata) > 0 {
		k.BuildMetadata = slices.Clone(edits.BuildMetadata)
	}
	for _, patch := range edits.Patches {
		k.Patches = append(k.Patches, patchOf(spec.KustomizePatch{Patch: patch.Patch, Target: patch.Target}))
	}
	for _, component := range edits.Components {
		if looksRemote(component) || path.IsAbs(component) {
			return hint.With(fmt.Errorf("the component %s is not a local, relative path", repository.DisplayURL(component)),
				"Give its path from spec.path, or name it in the kustomization file.")
		}
	}
	k.addComponents(edits.Components, edits.IgnoreMissingComponents)
	for _, image := range edits.Images {
		k.mergeImage(image)
	}
	return nil
}

func (k *kustomization) mergeImage(image spec.Image) {
	i := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name })
	if i < 0 {
		k.Images = append(k.Images, imageOf(image))
		return
	}
	own := &k.Images[i]
	own.NewName = cmp.Or(image.NewName, own.NewName)
	if image.NewTag+image.Digest != "" {
		own.NewTag, own.Digest = image.NewTag, image.Digest
	}
}

func imageOf(image spec.Image) types.Image {
	return types.Image{Name: image.Name, NewName: image.NewName, NewTag: image.NewTag, Digest: image.Digest}
}

const originAnnotation = "config.kubernetes.io/origin"

// traceOrigins has the library note each object's file. The function that it returns moves those notes into the
// origins of the built objects.
func (b *builder) traceOrigins(top *kustomization) func([]object.Manifest) {
	isAskedFor := slices.Contains(top.BuildMetadata, types.OriginAnnotations)
	if !isAskedFor {
		top.BuildMetadata = append(top.BuildMetadata, types.OriginAnnotations)
	}
	return func(manifests []object.Manifest) {
		for i, manifest := range manifests {
			metadata := object.Map(manifest.Object, "metadata")
			var origin struct{ Path, ConfiguredIn string }
			// An object whose note a patch has replaced keeps the top kustomization as its origin.
			_ = yaml.Unmarshal([]byte(object.String(metadata, "annotations", originAnnotation)), &origin)
			if noted := cmp.Or(origin.Path, origin.ConfiguredIn); noted != "" {
				if m, file, err := b.workspace.locate(path.Join(top.workspaceDir(), noted)); err == nil {
					manifests[i].Origin = object.Origin{File: m.files.Name(file)}
				}
			}
			if isAskedFor {
				continue
			}
			delete(object.Map(metadata, "annotations"), originAnnotation)
			if len(object.Map(metadata, "annotations")) == 0 {
				delete(metadata, "annotations")
			}
		}
	}
}

// PostRender runs a chart's objects through one of a HelmRelease's post-renderers. field names it in messages.
func PostRender(
	ctx context.Context, field string, manifests []object.Manifest, renderer spec.PostRenderer, isReal bool,
) (_ []object.Manifest, err error) {
	if len(renderer.Patches) > 0 {
		if manifests, err = patchObjects(ctx, field+".patches", manifests, renderer.Patches, isReal); err != nil {
			return nil, err
		}
	}
	if len(renderer.Images) == 0 {
		return manifests, nil
	}
	for _, manifest := range manifests {
		node := kyaml.NewRNode(nodeOf(manifest.Object))
		for i, image := range renderer.Images {
			if err := setImage(node, imageOf(image)); err != nil {
				return nil, hint.With(fmt.Errorf("%s.images[%d] cannot be set in %s", field, i, manifest.Origin),
					"Check that the object's containers are a list, and that each image is a string.")
			}
		}
		text, err := node.MarshalJSON()
		if err == nil {
			manifest.Object = nil
			err = manifest.UnmarshalJSON(text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.images: %s is malformed", field, manifest.Origin)
		}
	}
	return manifests, nil
}

// volumeImages are the places outside containers where Kustomize sets an image.
var volumeImages = types.FsSlice{
	{Path: "spec/volumes[]/image/reference"},
	{Path: "spec/template/spec/volumes[]/image/reference"},
}

func setImage(node *kyaml.RNode, image types.Image) error {
	nodes := []*kyaml.RNode{node}
	if _, err := (imagetag.LegacyFilter{ImageTag: image}).Filter(nodes); err != nil {
		return err
	}
	_, err := imagetag.Filter{ImageTag: image, FsSlice: volumeImages}.Filter(nodes)
	return err
}
