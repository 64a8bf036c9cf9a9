package flux

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
)

// linkParts sets PartOf in each of the doubtful roots whose directory another root applies.
func (s *survey) linkParts(roots, doubtful []*Root) {
	if len(roots) < 2 || len(doubtful) == 0 {
		return
	}
	located := s.locatedIn(".")
	for _, root := range roots {
		if root.PartOf != nil {
			continue
		}
		applied := root.appliedDirs(located)
		for _, other := range roots {
			isApplied := slices.ContainsFunc(applied, func(dir string) bool { return repository.Within(dir, other.Path()) })
			if isApplied && slices.Contains(doubtful, other) {
				other.PartOf = root
			}
		}
	}
}

// appliedDirs returns the directories that the root's Kustomizations, at any depth, apply to its own cluster. It leaves
// out those that hold the root, since they may hold other clusters too.
func (r *Root) appliedDirs(located []kustomization) []string {
	dirs := []string{r.Path()}
	for i := 0; i < len(dirs); i++ {
		for _, k := range located {
			isChild := repository.Within(dirs[i], k.Origin.File) && r.owns(k.source)
			isForThisCluster := object.Map(k.Object, "spec", "kubeConfig") == nil
			isNew := !slices.Contains(dirs, k.path) && !repository.Within(k.path, r.Path())
			if isChild && isForThisCluster && isNew {
				dirs = append(dirs, k.path)
			}
		}
	}
	return dirs[1:]
}
