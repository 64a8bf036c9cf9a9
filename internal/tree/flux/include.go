package flux

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
)

// addIncluded gives a root the declarations of the sources that its own include, at any depth. The tree may apply
// those, but it cannot be built without them. all are the roots of the repository.
func (s *survey) addIncluded(root *Root, all []*Root) {
	for i := 0; i < len(root.Sources); i++ {
		including := root.Sources[i]
		// A source with a fault reports it when it is read.
		fields, _ := specOf[sourceSpec](including)
		for _, include := range fields.Include {
			id := object.IDOf("", including.Unstructured)
			id.Name = include.Repository.Name
			if _, isKnown := root.source(id); isKnown {
				continue
			}
			if manifest, found := root.chooseAmong(s.declared(id), all); found {
				root.Sources = append(root.Sources, manifest)
			}
		}
	}
}

// chooseAmong returns the declaration in the root's directory, or else one that is in no cluster's.
func (r *Root) chooseAmong(declarations []object.Manifest, all []*Root) (object.Manifest, bool) {
	if i := slices.IndexFunc(declarations, r.holds); i >= 0 {
		return declarations[i], true
	}
	for _, manifest := range declarations {
		if !slices.ContainsFunc(all, func(other *Root) bool { return other.holds(manifest) }) {
			return manifest, true
		}
	}
	return object.Manifest{}, false
}

func (r *Root) holds(manifest object.Manifest) bool {
	return repository.Within(r.Path(), manifest.Origin.File)
}
