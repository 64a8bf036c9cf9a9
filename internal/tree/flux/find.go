package flux

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// bucketKind is that of a source which is never read. A root that has one is found all the same, and says so.
const bucketKind = "Bucket"

// syncFile is where flux bootstrap writes the root and its source.
const syncFile = "gotk-sync.yaml"

// FindRoots returns a root for each cluster that starts at or below a path of a repository. It does not look at what
// skip says. The caller sets each root's RepoURL.
//
// A repository may declare its roots: as flux bootstrap does, in a FluxInstance, or in the values of the chart that
// makes one. Others are bootstrapped from outside, and then the layout has to tell.
func FindRoots(ctx context.Context, files fs.FS, within string, skip func(name string) bool) ([]*Root, error) {
	s := &survey{files: files}
	if err := s.walk(within, skip); err != nil {
		return nil, err
	}
	var roots []*Root
	for _, root := range slices.Concat(s.bootstrapped(), s.synced(ctx), s.stubbed(), s.inClustersDirectory()) {
		isKnown := slices.ContainsFunc(roots, func(known *Root) bool {
			isNested := repository.Within(known.Path(), root.Path()) || repository.Within(root.Path(), known.Path())
			return known.Path() == root.Path() || root.IsGuessed && isNested
		})
		if !isKnown {
			roots = append(roots, root)
		}
	}
	for _, root := range roots {
		s.addIncluded(root, roots)
	}
	nameRoots(roots)
	roots = slices.DeleteFunc(roots, func(root *Root) bool {
		return !repository.Within(within, root.Path()) && !root.isDeclaredWithin(within)
	})
	if len(roots) == 0 {
		roots = s.outermost(within)
		nameRoots(roots)
	}
	slices.SortFunc(roots, func(a, b *Root) int { return cmp.Compare(a.Name, b.Name) })
	return roots, nil
}

func (r *Root) isDeclaredWithin(dir string) bool {
	return !r.IsGuessed && repository.Within(dir, r.Kustomization.Origin.File)
}

// nameRoots names each root after as much of the end of its path as tells it from the others.
func nameRoots(roots []*Root) {
	ending := func(root *Root, length int) string {
		segments := strings.Split(strings.TrimSuffix(root.Path(), "/"+systemName), "/")
		name := strings.Join(segments[max(0, len(segments)-length):], "-")
		return cmp.Or(strings.Trim(strings.NewReplacer(":", "-", "@", "-").Replace(name), "."), "cluster")
	}
	for _, root := range roots {
		for length := 1; length <= strings.Count(root.Path(), "/")+1; length++ {
			root.Name = ending(root, length)
			endsAlike := func(other *Root) bool { return other != root && ending(other, length) == root.Name }
			if !slices.ContainsFunc(roots, endsAlike) {
				break
			}
		}
	}
}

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
			s.instances = append(s.instances, newManifest(instanceKind.WithVersion("v1"), "", "", manifest.Origin, instance))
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

func (k kustomization) root(sources []object.Manifest) *Root {
	return &Root{
		Kustomization: inNamespace(k.Manifest, systemName), Sources: sources, Own: []object.ID{k.source}, Dir: k.dir,
	}
}

// bootstrapped returns the Kustomizations that come with their source, and apply themselves.
func (s *survey) bootstrapped() (roots []*Root) {
	for _, manifest := range s.nodes {
		k, isLocated := s.locate(manifest)
		if !isLocated {
			continue
		}
		file := manifest.Origin.File
		sources := slices.DeleteFunc(s.declared(k.source), func(source object.Manifest) bool {
			return source.Origin.File != file
		})
		appliesItself := k.path != k.dir && repository.Within(k.path, file) && manifest.GetNamespace() == systemName
		looksLikeRoot := len(sources) > 0 && (appliesItself || manifest.GetName() == systemName)
		if looksLikeRoot || path.Base(file) == syncFile {
			roots = append(roots, k.root(sources))
		}
	}
	return roots
}

// synced returns the roots that FluxInstances make.
func (s *survey) synced(ctx context.Context) (roots []*Root) {
	for _, manifest := range s.instances {
		fields, err := specOf[instanceSpec](manifest)
		if err != nil || fields.Sync == nil {
			continue
		}
		objects, patches := fields.syncObjects(cmp.Or(manifest.GetNamespace(), systemName), manifest.Origin)
		patched, err := kustomize.PostRender(ctx, "kustomize", objects, spec.PostRenderer{Patches: patches}, false)
		if len(patched) == len(objects) {
			objects = patched
		}
		k, isLocated := s.locate(objects[1])
		if !isLocated {
			continue
		}
		root := k.root(objects[:1])
		if err != nil {
			// The tree need not have the FluxInstance, which would report this too.
			root.Gaps = append(root.Gaps, gap.Of("the patches in "+manifest.Origin.File, err))
		}
		roots = append(roots, root)
	}
	return roots
}

// stubbed returns the directories that have a place for what flux bootstrap will write.
func (s *survey) stubbed() (roots []*Root) {
	for _, file := range s.syncFiles {
		roots = append(roots, s.guess(path.Dir(path.Dir(file)), nil))
	}
	return roots
}

// notClusters are the usual names for what several clusters share.
var notClusters = []string{"base", "_base", "common", "components", "shared", "template", "_template"}

// inClustersDirectory returns the directories below one named clusters that hold Kustomizations, outer ones first.
func (s *survey) inClustersDirectory() (roots []*Root) {
	dirs := map[string]bool{}
	for _, manifest := range s.nodes {
		dir := strings.TrimSuffix(path.Dir(manifest.Origin.File), "/"+systemName)
		_, below, isBelow := strings.Cut("/"+dir, "/clusters/")
		isShared := slices.ContainsFunc(strings.Split(below, "/"), func(name string) bool {
			return slices.Contains(notClusters, name)
		})
		if isBelow && !isShared && manifest.GetKind() == spec.Kustomization.Kind {
			dirs[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		roots = append(roots, s.guess(dir, nil))
	}
	return roots
}

// outermost returns the directories nearest to within that hold Kustomizations which no other there applies.
// If there is none, a path that the user has named is the root, with whichever of Flux's objects it has.
func (s *survey) outermost(within string) (roots []*Root) {
	isOutside := func(manifest object.Manifest) bool { return !repository.Within(within, manifest.Origin.File) }
	nodes := slices.DeleteFunc(slices.Clone(s.nodes), isOutside)
	if len(nodes) > 0 && nodes[0].Origin.File == within {
		root := s.guess(path.Dir(within), []string{within})
		root.IsLastResort = true
		return []*Root{root}
	}
	located := s.locatedIn(within)
	byDir := map[string][]string{}
	for _, k := range located {
		file := k.Origin.File
		isApplied := slices.ContainsFunc(located, func(other kustomization) bool {
			return other.Origin.File != file && other.path != other.dir && repository.Within(other.path, file)
		})
		if !isApplied {
			byDir[path.Dir(file)] = append(byDir[path.Dir(file)], file)
		}
	}
	depth := func(dir string) int { return strings.Count(path.Join("top", dir), "/") }
	dirs := slices.SortedFunc(maps.Keys(byDir), func(a, b string) int {
		return cmp.Or(depth(a)-depth(b), cmp.Compare(a, b))
	})
	for _, dir := range dirs {
		if depth(dir) == depth(dirs[0]) {
			roots = append(roots, s.guess(dir, nil))
		}
	}
	if len(roots) == 0 && len(nodes) > 0 && within != "." {
		roots = append(roots, s.guess(within, nil))
		roots[0].IsLastResort = true
	}
	return roots
}

// locatedIn returns the Kustomizations in dir that may read the repository.
func (s *survey) locatedIn(dir string) (located []kustomization) {
	for _, manifest := range s.nodes {
		if !repository.Within(dir, manifest.Origin.File) {
			continue
		}
		if k, isLocated := s.locate(manifest); isLocated && k.source.Kind != bucketKind {
			located = append(located, k)
		}
	}
	return located
}

// guess returns the root that a bootstrap at dir would make. With files, it builds only those.
func (s *survey) guess(dir string, files []string) *Root {
	root := BootstrappedFrom(spec.Source{})
	root.IsGuessed = true
	if before, _, isInClusters := strings.Cut("/"+dir+"/", "/clusters/"); isInClusters {
		root.Dir = before
	}
	holdsOthers := false
	for _, k := range s.locatedIn(dir) {
		if path.Dir(k.Origin.File) != dir {
			continue
		}
		declared := s.declared(k.source)
		if len(declared) == 0 && !root.owns(k.source) {
			root.Assumed = append(root.Assumed, k.source)
		}
		if len(declared) > 0 && k.source.Name != systemName {
			root.Sources = append(root.Sources, declared[0])
		} else {
			root.Own = append(root.Own, k.source)
			root.Dir = k.dir
		}
		holdsOthers = holdsOthers || repository.Within(dir, k.path) && k.path != k.dir
	}
	own, _ := kustomize.FilesIn(repository.Files{FS: s.files}, dir)
	if holdsOthers && len(files)+len(own) == 0 {
		// A build of the whole directory would also have what its Kustomizations apply.
		files = s.filesIn(dir)
	}

	root.Dir = artifact.Clean(root.Dir)
	relative := func(name string) string { return artifact.Clean(strings.TrimPrefix(name+"/", root.Dir+"/")) }
	name := systemName
	for _, file := range files {
		root.Files = append(root.Files, relative(file))
		name = "(files)"
	}
	from := reference{Kind: spec.GitRepository.Kind, Name: systemName}
	root.Kustomization = newKustomization(systemName, name, object.Origin{File: dir}, from, relative(dir))
	return root
}

// filesIn returns the files directly in dir that hold objects of Flux.
func (s *survey) filesIn(dir string) (files []string) {
	for _, manifest := range slices.Concat(s.nodes, s.sources) {
		if path.Dir(manifest.Origin.File) == dir {
			files = append(files, manifest.Origin.File)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
