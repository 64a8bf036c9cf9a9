// Package reach works out which files of a repository an application may read, without rendering it.
// That also holds for an application that cannot be rendered. In doubt, a file counts as read.
package reach

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Reach is the part of a repository that some sources may read.
type Reach struct {
	repository *Repository
	// read also holds the directories above each file, since one of them may be a submodule or a link.
	read, built, listed map[string]bool
	// followed keeps a cycle from being followed for ever.
	followed map[step]bool
	leadsOut bool
}

// step is one way to read a file or a directory.
type step struct{ how, name string }

// Reach returns a Reach that has nothing yet.
func (r *Repository) Reach() *Reach {
	return &Reach{
		repository: r,
		read:       map[string]bool{}, built: map[string]bool{}, listed: map[string]bool{}, followed: map[step]bool{},
	}
}

// Reads reports whether a file may be read.
func (r *Reach) Reads(name string) bool { return r.read[name] }

// Paths returns the files that may be read, and the directories above them.
func (r *Reach) Paths() []string { return slices.Sorted(maps.Keys(r.read)) }

// Files returns the files that may be read and exist.
func (r *Reach) Files() []string {
	return slices.DeleteFunc(r.Paths(), func(name string) bool { return !r.repository.isFile(name) })
}

// LeadsOut reports whether the sources may also read something that is not in the repository, is missing from it,
// or cannot be told without a render.
func (r *Reach) LeadsOut() bool { return r.leadsOut }

// Built returns the directories that are rendered as a chart, as a kustomization or from Jsonnet.
func (r *Reach) Built() []string { return slices.Sorted(maps.Keys(r.built)) }

// Listed returns the files that a kustomization names.
func (r *Reach) Listed() []string { return slices.Sorted(maps.Keys(r.listed)) }

// AddPath adds a file or a whole directory. The name may be a pattern.
func (r *Reach) AddPath(pattern string) {
	for _, name := range r.repository.match(pattern) {
		r.addAll(name)
	}
}

// AddSources adds what the sources of one application read. isHere says whether a URL means this repository.
// A path may have a template's placeholders, or Argo CD's variables, and then counts for all that it could be.
func (r *Reach) AddSources(sources []spec.Source, isHere func(spec.Source) bool) {
	lent := lenders{}
	for _, source := range sources {
		if source.Ref != "" {
			lent["$"+source.Ref] = isHere(source)
		}
	}
	for _, source := range sources {
		r.addLent(source.Helm, lent)
		isElsewhere := source.Chart != "" || !isHere(source)
		r.leadsOut = r.leadsOut || isElsewhere
		if source.Path == "" || isElsewhere {
			continue
		}
		for _, dir := range r.repository.match(source.Path) {
			// A submodule that cannot be fetched is no directory, and still counts.
			if dir == path.Clean(source.Path) || r.repository.isDirectory(dir) {
				r.addSource(dir, source, lent)
			}
		}
	}
}

// lenders says for the $ref of each source whether that source is this repository.
type lenders map[string]bool

// addLent adds the files that a chart takes from other sources.
func (r *Reach) addLent(helm *spec.Helm, lent lenders) {
	for _, file := range helmFiles(helm) {
		if first, rest, _ := strings.Cut(withoutSecretsScheme(file), "/"); lent[first] {
			r.AddPath(rest)
		}
	}
}

// addOwn adds the files that the chart in dir takes from its own repository.
func (r *Reach) addOwn(dir string, helm *spec.Helm, lent lenders) {
	for _, file := range helmFiles(helm) {
		r.leadsOut = r.leadsOut || strings.Contains(file, "://")
		file = withoutSecretsScheme(file)
		first, _, _ := strings.Cut(file, "/")
		if _, isLent := lent[first]; !isLent {
			r.AddPath(from(dir, file))
		}
	}
}

// secretsScheme is what helm-secrets writes before a value file: its scheme, and perhaps a key and a question mark.
var secretsScheme = regexp.MustCompile(`^secrets(\+[\w-]+)?://(.*\?)?`)

func withoutSecretsScheme(file string) string { return secretsScheme.ReplaceAllLiteralString(file, "") }

func helmFiles(helm *spec.Helm) []string {
	if helm == nil {
		return nil
	}
	files := slices.Clone(helm.ValueFiles)
	for _, parameter := range helm.FileParameters {
		files = append(files, parameter.Path)
	}
	return files
}

// addSource adds a source's directory, by its own settings and by those of its .argocd-source files.
func (r *Reach) addSource(named string, source spec.Source, lent lenders) {
	dir := r.add(named)
	if !r.repository.isDirectory(dir) {
		r.leadsOut = true
		return
	}
	r.addSettings(named, source, lent)
	for _, entry := range r.repository.list(dir) {
		if !strings.HasPrefix(entry.Name(), ".argocd-source") {
			continue
		}
		var override spec.Source
		if yaml.Unmarshal(r.repository.Content(r.add(path.Join(dir, entry.Name()))), &override) == nil {
			r.addLent(override.Helm, lent)
			r.addSettings(named, override, lent)
		}
	}
}

// addSettings takes the directory as the source names it. If that is a link, a chart's ../ starts at the link,
// and a kustomization's at its target.
func (r *Reach) addSettings(named string, source spec.Source, lent lenders) {
	dir := r.add(named)
	r.addOwn(named, source.Helm, lent)
	if source.Kustomize != nil {
		for _, component := range source.Kustomize.Components {
			r.addField(dir, "components", component)
		}
		for _, patch := range source.Kustomize.Patches {
			r.addField(dir, "path", patch.Path)
		}
	}
	if source.Plugin != nil {
		r.leadsOut = true
		r.addAll(dir)
	}
	isKustomization, isChart := r.repository.IsKustomization(dir), r.repository.IsChart(dir)
	if isKustomization {
		r.addKustomization(dir)
	}
	if isChart {
		r.addChart(named)
	}
	switch {
	case source.Directory != nil:
		r.addManifests(dir, dir, *source.Directory)
	case !isKustomization && !isChart:
		r.addManifests(dir, dir, spec.Directory{})
	}
}

// from returns the path of a file that a setting in dir names. A leading slash is the repository's root.
func from(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return path.Join(".", name)
	}
	return path.Join(dir, name)
}

// addManifests adds the files of a plain directory, which is top or lies below it.
func (r *Reach) addManifests(top, dir string, options spec.Directory) {
	for _, entry := range r.repository.list(dir) {
		name := path.Join(dir, entry.Name())
		switch extension := path.Ext(name); {
		case entry.IsDir() && options.Recurse:
			r.addManifests(top, r.add(name), options)
		case entry.IsDir():
		case extension == ".jsonnet":
			r.built[dir] = true
			r.addJsonnet(name, searchPath(top, options.Jsonnet))
		case options.DisableExtensionFilter || slices.Contains([]string{".yaml", ".yml", ".json"}, extension):
			r.add(name)
		}
	}
}

// add adds one path and the links on the way to it, and returns the path that those lead to.
func (r *Reach) add(name string) string {
	target, links := r.repository.resolve(name)
	for _, passed := range append(links, target) {
		for ; !r.read[passed]; passed = path.Dir(passed) {
			r.read[passed] = true
		}
	}
	return target
}

// addAll adds a file, or all that a directory holds.
func (r *Reach) addAll(name string) {
	name = r.add(name)
	if !r.isFirst("whole", name) {
		return
	}
	for _, entry := range r.repository.list(name) {
		child := path.Join(name, entry.Name())
		if entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 {
			r.addAll(child)
		} else {
			r.read[child] = true
		}
	}
}

func (r *Reach) isFirst(how, name string) bool {
	isFirst := !r.followed[step{how, name}]
	r.followed[step{how, name}] = true
	return isFirst
}
