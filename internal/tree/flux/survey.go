package flux

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// bucketKind is that of a source which is never read. A root that has one is found all the same, and says so.
const bucketKind = "Bucket"

// syncFile is where flux bootstrap writes the root and its source.
const syncFile = "gotk-sync.yaml"

// survey is the objects of Flux that a repository has, as they are written.
type survey struct {
	files fs.FS
	// nodes are of the kinds that apply others, and instances are FluxInstances or stand for one.
	nodes, sources, instances []object.Manifest
	syncFiles                 []string
}

func (s *survey) walk(within string, skip func(name string) bool) error {
	return fs.WalkDir(new(limit.Reading).Listing(s.files), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// What cannot be read holds no root.
			return limit.In(err)
		case entry.IsDir():
			leadsWithin := repository.Within(name, within)
			if !leadsWithin && (skip(name) || s.holdsNoRoot(name)) {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && !skip(name) && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)):
			s.addFile(name)
		}
		return nil
	})
}

func (s *survey) holdsNoRoot(dir string) bool {
	base := path.Base(dir)
	if base == "templates" {
		_, err := fs.Stat(s.files, path.Join(path.Dir(dir), "Chart.yaml"))
		return err == nil
	}
	return strings.HasPrefix(base, ".") || base == "node_modules"
}

// addFile passes over what cannot be read. The build that has the file reports that.
func (s *survey) addFile(name string) {
	if path.Base(name) == syncFile {
		s.syncFiles = append(s.syncFiles, name)
	}
	data, _ := limit.ReadFile(s.files, name)
	for _, document := range object.Split(name, object.Text(data)) {
		mentions := func(text string) bool { return bytes.Contains(document.Text, []byte(text)) }
		mayBeValues := mentions("instance") && mentions("sync")
		isCRD := mentions("CustomResourceDefinition") && mentions("openAPIV3Schema")
		if isCRD || !mentions("fluxcd.") && !mayBeValues {
			continue
		}
		value, _ := document.Value()
		fields, _ := value.(map[string]any)
		s.add(object.Manifest{Unstructured: &unstructured.Unstructured{Object: fields}, Origin: document.Start()})
	}
}

func (s *survey) add(manifest object.Manifest) {
	switch kind := object.KindOf(manifest.Unstructured); {
	case kind == instanceKind:
		s.instances = append(s.instances, manifest)
	case IsNodeKind(kind):
		s.nodes = append(s.nodes, manifest)
	case kind.Group == spec.GitRepository.Group:
		s.sources = append(s.sources, manifest)
	}
	// The flux-instance chart has the FluxInstance's spec under this key of its values.
	for _, values := range []map[string]any{manifest.Object, object.Map(manifest.Object, "spec", "values")} {
		if instance := object.Map(values, "instance"); object.String(instance, "sync", "url") != "" {
			s.instances = append(s.instances, newManifest(instanceKind.WithVersion("v1"), "", "flux", manifest.Origin, instance))
		}
	}
}

// kustomization is a Kustomization that reads a directory which the repository has.
type kustomization struct {
	object.Manifest
	source object.ID
	// dir is where the source's files start in the repository, and path the directory that is built.
	dir, path string
}

// locate finds a Kustomization's path from the repository's root, or else from a directory above its file.
// A source may have only a part of the repository, as an artifact that a pipeline pushes does.
func (s *survey) locate(manifest object.Manifest) (kustomization, bool) {
	if object.KindOf(manifest.Unstructured) != spec.Kustomization.GroupKind() {
		return kustomization{}, false
	}
	from := object.Map(manifest.Object, "spec", "sourceRef")
	k := kustomization{Manifest: manifest, source: object.ID{
		Group: spec.GitRepository.Group, Kind: object.String(from, "kind"), Name: object.String(from, "name"),
		Namespace: cmp.Or(object.String(from, "namespace"), manifest.GetNamespace(), systemName),
	}}
	if !slices.Contains([]string{spec.GitRepository.Kind, spec.OCIRepository.Kind, bucketKind}, k.source.Kind) {
		return k, false
	}
	segments := strings.Split(manifest.Origin.File, "/")
	for length := range segments {
		k.dir = artifact.Clean(path.Join(segments[:length]...))
		k.path = path.Join(k.dir, artifact.Clean(object.String(manifest.Object, "spec", "path")))
		if info, err := fs.Stat(s.files, k.path); err == nil && info.IsDir() {
			return k, true
		}
	}
	return k, false
}

// declared returns the declarations of a source. One without a namespace gets it from a kustomization.
func (s *survey) declared(id object.ID) (found []object.Manifest) {
	for _, manifest := range s.sources {
		isNamed := manifest.GetKind() == id.Kind && manifest.GetName() == id.Name
		if isNamed && cmp.Or(manifest.GetNamespace(), id.Namespace) == id.Namespace {
			found = append(found, inNamespace(manifest, id.Namespace))
		}
	}
	return found
}

func inNamespace(manifest object.Manifest, namespace string) object.Manifest {
	manifest.Unstructured = manifest.DeepCopy()
	manifest.SetNamespace(cmp.Or(manifest.GetNamespace(), namespace))
	return manifest
}
