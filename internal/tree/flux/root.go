package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// Root is where Flux starts in one cluster. Its methods may be called on nil.
type Root struct {
	// Name is the cluster's, after its directory.
	Name string
	// Kustomization is the one that applies all others. It is made up if the repository does not declare it.
	Kustomization object.Manifest
	// Files, if there are any, stand for its build. They are by their path from Dir.
	Files []string
	// IsGuessed reports that nothing in the repository says that a cluster starts here.
	IsGuessed bool
	// IsLastResort reports that not even a Kustomization does: the user has named a path with other objects of Flux.
	IsLastResort bool
	// PartOf is the root that applies this guessed root's directory, which is then no cluster. It is usually nil.
	PartOf *Root
	// Instance is the FluxInstance that declares it, if one does.
	Instance object.Manifest
	// Gaps are the parts of its declaration that could not be applied to Kustomization and Sources.
	Gaps []gap.Gap

	// Sources are declared in the repository, and may be applied by hand, outside the tree.
	Sources []object.Manifest
	// Own are the sources that stand for the repository in which the root was found.
	Own []object.ID
	// Assumed are those of Own that neither a file nor the conventions of a bootstrap account for. One may be a typo.
	Assumed []object.ID
	// Dir is the directory of that repository at which their files start.
	Dir string
	// RepoURL is where the repository is read. Revision, unless it is empty, overrides the sources' own.
	RepoURL, Revision string
}

// BootstrappedFrom returns a root that only says what the source of a bootstrap is, where the tree does not declare it.
func BootstrappedFrom(from spec.Source) *Root {
	kind := spec.GitRepository
	id := object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: systemName, Name: systemName}
	return &Root{Own: []object.ID{id}, RepoURL: from.RepoURL, Revision: from.TargetRevision}
}

// Path returns the directory of the repository that the root builds.
func (r *Root) Path() string {
	return artifact.Clean(r.Dir + "/" + artifact.Clean(object.String(r.Kustomization.Object, "spec", "path")))
}

// Current returns the root's Kustomization as its own build has it, if it applies itself. That is how patches and
// variables reach it.
func (r *Root) Current(index *Index) object.Manifest {
	applied, found := index.Find(object.IDOf(r.Name, r.Kustomization.Unstructured))
	if !found || !Restates(applied, r.Kustomization) {
		return r.Kustomization
	}
	applied.Unstructured = applied.DeepCopy()
	if fields := object.Map(applied.Object, "spec"); fields != nil {
		// Only this source is known to stand for the repository.
		fields["sourceRef"] = object.Map(r.Kustomization.Object, "spec")["sourceRef"]
	}
	return applied
}

// IsDeclaredBy reports whether an object is the root's FluxInstance. r may be nil.
func (r *Root) IsDeclaredBy(manifest object.Manifest) bool {
	hasInstance := r != nil && r.Instance.Unstructured != nil
	return hasInstance && object.IDOf("", r.Instance.Unstructured) == object.IDOf("", manifest.Unstructured)
}

// Restates reports whether an object that has an ancestor's identity only applies that ancestor again.
func Restates(manifest, ancestor object.Manifest) bool {
	pathOf := func(m object.Manifest) string { return artifact.Clean(object.String(m.Object, "spec", "path")) }
	return pathOf(manifest) == pathOf(ancestor)
}

// IsWhole reports whether the root's tree is all that Flux applies to its cluster.
func (r *Root) IsWhole() bool { return r.isFound() && len(r.Files) == 0 }

func withoutCluster(id object.ID) object.ID {
	id.Cluster = ""
	return id
}

// isOf reports whether an identity is that of the root's Kustomization.
func (r *Root) isOf(id object.ID) bool {
	return r.isFound() && withoutCluster(id) == object.IDOf("", r.Kustomization.Unstructured)
}

func (r *Root) owns(id object.ID) bool { return r != nil && slices.Contains(r.Own, withoutCluster(id)) }

// isFound tells a root that was found in a repository from the result of BootstrappedFrom.
func (r *Root) isFound() bool { return r != nil && r.Kustomization.Unstructured != nil }

func (r *Root) source(id object.ID) (object.Manifest, bool) {
	if r != nil {
		for _, manifest := range r.Sources {
			if object.IDOf(id.Cluster, manifest.Unstructured) == id {
				return manifest, true
			}
		}
	}
	return object.Manifest{}, false
}

// isReadFrom reports whether another GitRepository has the URL and the revision of one of the root's own.
func (r *Root) isReadFrom(git *spec.GitArtifact) bool {
	return r != nil && slices.ContainsFunc(r.Own, func(id object.ID) bool {
		manifest, isDeclared := r.source(id)
		if !isDeclared {
			return false
		}
		// A source with a fault reports it when it is read.
		fields, _ := specOf[sourceSpec](manifest)
		isSame := strings.EqualFold(source.Canonical(fields.URL), source.Canonical(git.URL))
		return isSame && fields.Ref.gitRevision() == git.Revision
	})
}

// standIn has an artifact read from the repository in which the root was found, whatever URL a cluster knows it by.
func (r *Root) standIn(git *spec.GitArtifact) *spec.GitArtifact {
	git.URL = r.RepoURL
	git.Revision = cmp.Or(r.Revision, git.Revision)
	git.Dir = r.Dir
	git.IsUnderReview = true
	return git
}
