package flux

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
)

// A repository that is bootstrapped from outside declares no root, so its layout has to tell where clusters start.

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
