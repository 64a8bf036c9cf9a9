package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// root is an Application or a set, or a directory that renders some. It stays a root unless another's tree has it.
type root struct {
	tree.Root
	manifest object.Manifest
	// invalid says why the manifest cannot be rendered. Root then has only a name.
	invalid error
	// foundIn is nil unless a search has found the root.
	foundIn *place
	// isUsersOwn reports that it comes from outside every checkout, where no pull request can have written it.
	isUsersOwn bool
	// isKustomized reports that a kustomization lists its file, and may rename and patch it.
	isKustomized bool
	// directory is nil for a root that has a manifest of its own.
	directory *directoryRoot
	// twin is the same found root on the other side of a diff.
	twin *root

	// withheld are the paths of the applications that are not to be rendered, since the other side cannot be.
	withheld  []string
	rendering *plan.Rendering
	// isIncomplete reports that the rendering has skipped applications which are needed after all.
	isIncomplete bool
	memo         *tree.Memo
	outcome
	// claims caches what the rendering has of each place.
	claims map[*place]*claims
}

// file is that of the manifest, or the directory.
func (r *root) file() string { return r.manifest.Origin.File }

func (r *root) String() string {
	if r.directory != nil {
		return fmt.Sprintf("%s (the %s in %s)", r.Name(), r.directory.tool, r.file())
	}
	return fmt.Sprintf("%s (%s)", r.Name(), r.file())
}

// failure says why the root itself is not rendered.
func (r *root) failure() error { return r.rendering.Nodes[0].Failure }

// forget has the root rendered again.
func (r *root) forget() {
	r.rendering = nil
	r.claims = nil
}

var applicationKinds = regexp.MustCompile(`\bApplication(Set)?\b`)

// mentionsRoot reports whether a text, which may be a template, looks as if it states a root.
// It and rootOf are the two places that know the kinds of roots.
func mentionsRoot(text []byte) bool {
	return bytes.Contains(text, []byte("argoproj.io/v1alpha1")) && applicationKinds.Match(text)
}

// rootOf returns nil for a manifest of another kind.
func rootOf(manifest object.Manifest) *root {
	r := &root{Root: tree.Root{}.ForEngine(), manifest: manifest}
	name, namespace := cmp.Or(manifest.GetName(), "unnamed"), manifest.GetNamespace()
	switch object.KindOf(manifest.Unstructured) {
	case spec.SetKind:
		set, err := spec.SetFromManifest(manifest.Object)
		if err != nil {
			set = spec.Set{Name: name, Namespace: namespace}
		}
		r.Set, r.invalid = &set, err
	case spec.ApplicationKind:
		application, err := spec.FromManifest(manifest.Object)
		if err == nil {
			err = application.Validate()
		}
		if err != nil {
			application = spec.Application{Name: name, Namespace: namespace}
		}
		r.Application, r.invalid = &application, err
	default:
		return nil
	}
	if r.invalid != nil {
		r.invalid = fmt.Errorf("%s: %w", manifest.Origin, r.invalid)
	}
	return r
}

// rootsIn returns the roots among manifests, also those that are not valid.
func rootsIn(manifests []object.Manifest) (roots []*root) {
	for _, manifest := range manifests {
		if r := rootOf(manifest); r != nil {
			roots = append(roots, r)
		}
	}
	return roots
}

// rootsOfFile reads a file that the user has named.
func rootsOfFile(name string, data []byte) ([]*root, error) {
	manifests, err := object.Decode(name, data)
	if err != nil {
		return nil, err
	}
	roots := rootsIn(manifests)
	if len(roots) == 0 {
		return nil, holdsNoRoot(name)
	}
	return roots, nil
}

func holdsNoRoot(name string) error {
	return hint.With(fmt.Errorf("%s holds no Application and no ApplicationSet", name),
		"A root is a manifest of one of these kinds, of the group argoproj.io, a directory that renders one, "+
			"or a directory with the objects of Flux.")
}

// withoutRepeats drops a root that two arguments have named.
func withoutRepeats(roots []*root) []*root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *root) bool {
		key := r.manifest.Origin.String() + " " + r.Name()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}

// outsideItsTree returns the manifests that declare a root, and that nothing in its tree renders.
func (r *root) outsideItsTree() []object.Manifest {
	switch {
	case r.Flux != nil:
		return r.outsideItsFluxTree()
	case r.directory != nil, r.managesItself():
		return nil
	}
	return []object.Manifest{r.manifest}
}

// cluster returns the name of the cluster that has the root's own manifests.
func (r *root) cluster() string {
	if r.Flux != nil {
		return r.Flux.Name
	}
	return ""
}

func (r *root) managesItself() bool {
	return slices.ContainsFunc(r.rendering.Declarations, func(d record.Declaration) bool {
		return d.Path == r.Name() && d.ID.Name == r.manifest.GetName() && d.ID.Kind == r.manifest.GetKind()
	})
}
