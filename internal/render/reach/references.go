package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

var kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// pluginKeys list the configurations of generators and transformers, which name files as a kustomization does.
var pluginKeys = []string{"generators", "transformers", "validators"}

// baseKeys list what may also be in another repository.
var baseKeys = []string{"resources", "bases", "components"}

// pathKeys are the other keys under which a kustomization, or a plugin's configuration, names a path.
// Kustomize takes a key in any letter case, so all keys are compared in lower case.
var pathKeys = []string{
	"crds", "configurations", "patchesstrategicmerge", "patches",
	"path", "paths", "files", "envs", "env", "targetfilepath", "valuesfile", "additionalvaluesfiles",
}

func (r *Reach) addKustomization(dir string) {
	if !r.isFirst("kustomization", dir) {
		return
	}
	r.built[dir] = true
	for _, name := range kustomizationFiles {
		r.addNamedIn(dir, r.repository.Content(r.add(path.Join(dir, name))))
	}
}

// addNamedIn adds what the documents of a kustomization, or of a plugin's configuration, name.
func (r *Reach) addNamedIn(dir string, text []byte) {
	parsed := r.repository.parse(text)
	if parsed.hasFault {
		r.leadsOut = true
		r.addAll(dir)
	}
	for _, value := range parsed.values {
		if inflatesCharts(value) {
			r.leadsOut = true
			r.addCharts(path.Join(dir, "charts"))
		}
		eachString(value, "", func(key, text string) { r.addField(dir, key, text) })
	}
}

func inflatesCharts(document any) bool {
	const generator = "HelmChartInflationGenerator"
	fields, _ := document.(map[string]any)
	for key := range fields {
		if strings.EqualFold(key, "helmCharts") || strings.EqualFold(key, generator) {
			return true
		}
	}
	return fields["kind"] == generator
}

func (r *Reach) addField(dir, key, text string) {
	switch {
	case key == "charthome":
		r.addCharts(path.Join(dir, text))
	case slices.Contains(pluginKeys, key) && strings.Contains(text, "\n"):
		r.addNamedIn(dir, []byte(text))
	case slices.Contains(baseKeys, key):
		r.addBase(dir, text)
	case slices.Contains(pluginKeys, key):
		r.addBase(dir, text)
		r.addPlugins(dir, path.Join(dir, text))
	case slices.Contains(pathKeys, key):
		r.leadsOut = r.leadsOut || strings.Contains(text, "://")
		r.addEntry(dir, text)
		// A generator's file may be given as key=path.
		if _, file, hasKey := strings.Cut(text, "="); hasKey {
			r.addEntry(dir, file)
		}
	}
}

// addPlugins adds what the configurations in a file, or those that a kustomization builds, name.
// Their paths start at user, the directory of the kustomization that runs them.
func (r *Reach) addPlugins(user, name string) {
	name = r.add(name)
	if !r.isFirst("plugin in "+user, name) {
		return
	}
	if !r.repository.IsKustomization(name) {
		r.addNamedIn(user, r.repository.Content(name))
		return
	}
	// The kustomization may patch the paths in its configurations.
	r.leadsOut = true
	for _, file := range kustomizationFiles {
		var kustomization struct{ Resources, Bases []string }
		// A kustomization that cannot be read builds nothing.
		_ = yaml.Unmarshal(r.repository.Content(path.Join(name, file)), &kustomization)
		for _, entry := range slices.Concat(kustomization.Resources, kustomization.Bases) {
			r.addPlugins(user, path.Join(name, entry))
		}
	}
}

func (r *Reach) addBase(dir, entry string) {
	r.addEntry(dir, entry)
	name := path.Join(dir, entry)
	r.leadsOut = r.leadsOut || !r.repository.isFile(name) && !r.repository.isDirectory(name)
}

// addEntry adds a file or a directory that the kustomization in dir names.
func (r *Reach) addEntry(dir, entry string) {
	if entry == "" || path.IsAbs(entry) || strings.Contains(entry, "\n") {
		return
	}
	name := r.add(path.Join(dir, entry))
	if r.repository.IsKustomization(name) {
		r.addKustomization(name)
	} else {
		r.addAll(name)
		r.listed[name] = true
	}
}

// eachString visits the strings of a YAML value, each with the key that it is under, in lower case.
func eachString(value any, key string, visit func(key, text string)) {
	switch value := value.(type) {
	case string:
		visit(key, value)
	case []any:
		for _, item := range value {
			eachString(item, key, visit)
		}
	case map[string]any:
		for name, item := range value {
			eachString(item, strings.ToLower(name), visit)
		}
	}
}

func (r *Reach) addChart(named string) {
	dir := r.add(named)
	// A dependency's path starts at the link, and only the first link to a chart is followed here.
	r.leadsOut = r.leadsOut || dir != named
	if !r.isFirst("chart", dir) {
		return
	}
	r.built[dir] = true
	r.addAll(dir)
	r.addCharts(path.Join(dir, "charts"))
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		var chart struct{ Dependencies []struct{ Repository string } }
		// A chart that cannot be read has no dependency that is.
		_ = yaml.Unmarshal(r.repository.Content(path.Join(dir, name)), &chart)
		for _, dependency := range chart.Dependencies {
			if relative, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
				r.addChart(path.Join(named, relative))
			} else if dependency.Repository != "" {
				r.leadsOut = true
			}
		}
	}
}

// addCharts adds a directory that holds charts.
func (r *Reach) addCharts(home string) {
	r.addAll(home)
	for _, entry := range r.repository.list(home) {
		if dir := path.Join(home, entry.Name()); r.repository.IsChart(dir) {
			r.addChart(dir)
		}
	}
}

// jsonnetImport finds every import, since Jsonnet takes only a literal there.
var jsonnetImport = regexp.MustCompile(`\bimport(str|bin)?\s*@?(?:'([^'\n]+)'|"([^"\n]+)")`)

// searchPath returns the directories where Jsonnet looks for an import, after that of the importing file.
func searchPath(sourceDir string, options *spec.Jsonnet) []string {
	if options == nil {
		return []string{sourceDir}
	}
	return append([]string{sourceDir}, options.Libs...)
}

func (r *Reach) addJsonnet(file string, search []string) {
	target := r.add(file)
	if !r.isFirst("jsonnet with "+strings.Join(search, ":"), path.Join(path.Dir(target), path.Base(file))) {
		return
	}
	for _, match := range jsonnetImport.FindAllStringSubmatch(string(r.repository.Content(file)), -1) {
		isData, imported := match[1] != "", match[2]+match[3]
		for _, dir := range append([]string{path.Dir(file), path.Dir(target)}, search...) {
			if isData {
				r.add(path.Join(dir, imported))
			} else {
				r.addJsonnet(path.Join(dir, imported), search)
			}
		}
	}
}
