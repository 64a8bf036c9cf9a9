package cli

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// tool is what renders a directory, as a message calls it.
type tool string

const (
	chartTool         tool = "chart"
	kustomizationTool tool = "kustomization"
	jsonnetTool       tool = "Jsonnet"
)

// directoryNamespace keeps a directory root apart from an Application of the same name.
const directoryNamespace = "(directory)"

// directoryRoot is a chart, a kustomization or Jsonnet that may render Applications, and that no Application
// is known to have as its source. It is rendered as if one had, with no settings.
type directoryRoot struct {
	tool tool
	// isNamed reports that the user has named this very directory.
	isNamed bool
}

// outcome is what the render of a directory root has shown.
type outcome struct {
	// isNoRoot reports that the directory renders no root, or has successors.
	isNoRoot bool
	// successors are the roots that it renders, if the tree of one of them has the directory as a source.
	successors []*root
}

// directoryRoots returns those of the directories that may render a root and are no part of another.
// It also returns the files that kustomizations list. named is the directory that is searched.
func (p *place) directoryRoots(named string, directories []string) (roots []*root, kustomized map[string]bool) {
	kustomized = map[string]bool{}
	isPart := map[string]bool{}
	signs := signs{place: p, byFile: map[string]bool{}}
	for _, dir := range directories {
		r := p.directoryRoot(dir)
		if r == nil {
			continue
		}
		r.directory.isNamed = dir == named && dir != "."
		read := p.repository.Reach()
		read.AddSources(r.Application.Sources, p.mayBeMeantBy)
		for _, file := range read.Listed() {
			kustomized[file] = true
		}
		for _, built := range read.Built() {
			isPart[built] = isPart[built] || built != dir
		}
		if r.directory.isNamed || !p.isComponent(dir) && slices.ContainsFunc(read.Paths(), signs.in) {
			roots = append(roots, r)
		}
	}
	return slices.DeleteFunc(roots, func(r *root) bool { return isPart[r.file()] && !r.directory.isNamed }), kustomized
}

// directoryRoot returns nil for a directory that no tool renders.
func (p *place) directoryRoot(dir string) *root {
	name := nameOfDirectory(dir)
	from := spec.Source{RepoURL: p.url, Path: dir}
	var renderer tool
	switch {
	case p.repository.IsKustomization(dir):
		renderer = kustomizationTool
	case p.repository.IsChart(dir):
		renderer = chartTool
	case p.hasJsonnet(dir):
		renderer = jsonnetTool
		// These are where jsonnet-bundler and Tanka keep libraries.
		libraries := []string{path.Join(dir, "vendor"), path.Join(dir, "lib"), "vendor", "lib"}
		libraries = slices.DeleteFunc(libraries, func(name string) bool { return len(p.list(name)) == 0 })
		from.Directory = &spec.Directory{Include: "*.jsonnet", Jsonnet: &spec.Jsonnet{Libs: libraries}}
	default:
		return nil
	}
	r := &root{Root: tree.Root{}.ForEngine(), directory: &directoryRoot{tool: renderer}}
	r.Application = &spec.Application{
		Name: name, Namespace: directoryNamespace, Sources: []spec.Source{from},
		Destination: spec.Destination{Namespace: spec.ArgoCDNamespace},
		Policy:      spec.Policy{Prune: true, AllowEmpty: true},
	}
	r.manifest = object.Manifest{Unstructured: &unstructured.Unstructured{}, Origin: object.Origin{File: dir}}
	r.manifest.SetGroupVersionKind(spec.ApplicationKind.WithVersion("v1alpha1"))
	return r
}

var notInAName = regexp.MustCompile(`[^a-z0-9]+`)

// nameOfDirectory is valid as the name of a Helm release too.
func nameOfDirectory(dir string) string {
	const maxLength = 53
	name := notInAName.ReplaceAllString(strings.ToLower(dir), "-")
	return cmp.Or(strings.Trim(name[max(0, len(name)-maxLength):], "-"), "repository")
}

// list takes a directory that cannot be read for an empty one. The search names it.
func (p *place) list(dir string) []fs.DirEntry {
	entries, _ := fs.ReadDir(p.files, dir)
	return entries
}

func (p *place) hasJsonnet(dir string) bool {
	isProgram := func(entry fs.DirEntry) bool { return path.Ext(entry.Name()) == ".jsonnet" }
	return !slices.Contains(strings.Split(dir, "/"), "vendor") && slices.ContainsFunc(p.list(dir), isProgram)
}

var componentKind = regexp.MustCompile(`(?m)^kind: *["']?Component\b`)

// isComponent reports whether a kustomization can only be a part of another.
func (p *place) isComponent(dir string) bool {
	return slices.ContainsFunc([]string{"kustomization.yaml", "kustomization.yml"}, func(name string) bool {
		return componentKind.Match(p.repository.Content(path.Join(dir, name)))
	})
}

// signs looks for signs that what reads a file renders a root or a cluster Secret.
type signs struct {
	place  *place
	byFile map[string]bool
}

var statedRepository = regexp.MustCompile(`\brepoURL: +\S`)

func (s signs) in(file string) bool {
	found, isKnown := s.byFile[file]
	if !isKnown && !strings.EqualFold(path.Ext(file), ".md") {
		text := s.place.repository.Content(file)
		// A chart such as argocd-apps has its templates elsewhere, and the Applications in its values.
		isInValues := statedRepository.Match(text) && !bytes.Contains(text, []byte("\nmetadata:"))
		found = isInValues || mentionsRoot(text) || mentionsCluster(text)
		s.byFile[file] = found
	}
	return found
}

// renderDirectory renders a directory root, and finds out whether it is one. render renders a tree.
func (r *root) renderDirectory(render func(tree.Root)) {
	alone := r.Root
	alone.Nesting = tree.Opaque
	render(alone)
	earlier := r.successors
	r.outcome = outcome{}
	if r.failure() != nil {
		return
	}
	rendered := rootsIn(manifestsOf(r.rendering.Tree))
	if len(rendered)+len(r.rendering.Excluded) == 0 {
		r.isNoRoot = true
		return
	}
	// An Application that has the directory as its source knows the settings, and so takes the directory's place.
	isSource := slices.ContainsFunc(rendered, func(other *root) bool {
		return other.Application != nil && r.isBuiltBy(other.Application.Sources)
	})
	if !isSource {
		render(r.Root)
		isSource = slices.ContainsFunc(r.rendering.Nodes[1:], func(n *tree.Node) bool { return r.isBuiltBy(n.Spec.Sources) })
	}
	if !isSource {
		return
	}
	r.outcome = outcome{isNoRoot: true, successors: rendered}
	for i := range min(len(earlier), len(rendered)) {
		rendered[i].withheld = earlier[i].withheld
	}
}

func (r *root) isBuiltBy(sources []spec.Source) bool {
	read := r.foundIn.repository.Reach()
	read.AddSources(sources, r.foundIn.mayBeMeantBy)
	return slices.Contains(read.Built(), r.file())
}

func manifestsOf(t *tree.Tree) []object.Manifest {
	manifests := make([]object.Manifest, len(t.Objects))
	for i, obj := range t.Objects {
		manifests[i] = obj.Manifest
	}
	return manifests
}

// unusedValues returns a gap if a chart that is a root has value files that nobody is known to give it.
func (r *root) unusedValues() []gap.Gap {
	if r.directory == nil || r.directory.tool != chartTool || r.failure() != nil {
		return nil
	}
	var files []string
	for _, entry := range r.foundIn.list(r.file()) {
		name := entry.Name()
		isOfTheChart := name == "values.yaml" || name == "values.schema.json"
		if strings.Contains(name, "values") && !isOfTheChart {
			files = append(files, path.Join(r.file(), name))
		}
	}
	if len(files) == 0 {
		return nil
	}
	return []gap.Gap{{
		Path: r.Name(), Part: some(files), Reads: files,
		Reason: "no Application gives the chart these values, so it is rendered with its defaults",
		Remedy: "Name a root that has the chart as its source, with its helm.valueFiles.",
	}}
}
