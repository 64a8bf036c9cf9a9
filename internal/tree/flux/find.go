package flux

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
)

// FindRoots returns a root for each cluster that starts at or below a path of a repository. It does not look at what
// skip says. The caller sets each root's RepoURL, and passes over a root that is PartOf another.
//
// A repository may declare its roots: as flux bootstrap does, in a FluxInstance, or in the values of the chart that
// makes one. Others are bootstrapped from outside, and then the layout has to tell.
func FindRoots(ctx context.Context, files fs.FS, within string, skip func(name string) bool) ([]*Root, error) {
	s := &survey{files: files}
	if err := s.walk(within, skip); err != nil {
		return nil, err
	}
	var roots []*Root
	byLayout := s.inClustersDirectory()
	for _, root := range slices.Concat(s.bootstrapped(), s.synced(ctx), s.stubbed(), byLayout) {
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
	s.linkParts(roots, byLayout)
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
	// The paths a/prod and a-prod give one name.
	uses := map[string]int{}
	for _, root := range roots {
		uses[root.Name]++
		if count := uses[root.Name]; count > 1 {
			root.Name += "-" + strconv.Itoa(count)
		}
	}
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
		root.Instance = inNamespace(manifest, systemName)
		if err != nil {
			// The tree need not have the FluxInstance, which would report this too.
			root.Gaps = append(root.Gaps, gap.Of("the patches in "+manifest.Origin.File, err))
		}
		roots = append(roots, root)
	}
	return roots
}
