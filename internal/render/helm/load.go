// Package helm renders a chart as `helm template` does, in process.
package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const chartHint = "Correct the chart; `helm lint` checks it the same way."

// Chart is a chart with its dependencies. It serves one call of Template, as
// Helm changes a chart while it renders it.
type Chart struct {
	root *chart.Chart
	// library is chosen by Template.
	library library
	// dir is the chart's directory, as messages show it.
	dir string
	// places maps a file to its name in the repository. An alias copies a chart
	// under another name, but keeps the pointers to its files.
	places   map[*chart.File]string
	warnings []string
	pull     Puller
	archives archiveBudget
	loaded   int
	// isPackaged is about the top chart, and not a dependency in another directory.
	isPackaged bool
}

// Load reads the chart in dir, and pulls the dependencies that it lacks.
func Load(ctx context.Context, files repository.Files, dir string, pull Puller) (*Chart, error) {
	return load(ctx, &Chart{pull: pull}, files, dir)
}

// LoadPackaged is Load for the files of a chart that Helm reads as an archive, where .helmignore has no effect.
func LoadPackaged(ctx context.Context, files repository.Files, dir string, pull Puller) (*Chart, error) {
	return load(ctx, &Chart{pull: pull, isPackaged: true}, files, dir)
}

func load(ctx context.Context, c *Chart, files repository.Files, dir string) (*Chart, error) {
	c.dir = strings.TrimSuffix(files.Name(dir), "/.")
	c.places = map[*chart.File]string{}
	var err error
	c.root, err = c.loadDirectory(ctx, files, dir, nil)
	if err != nil {
		return nil, err
	}
	if _, err := expandedSize(c.root); err != nil {
		return nil, fmt.Errorf("%s: %w", c.dir, err)
	}
	return c, nil
}

// loadDirectory reads the chart in dir. To find a cycle, dependents holds the directories
// of the charts that depend on it.
func (c *Chart) loadDirectory(
	ctx context.Context, files repository.Files, dir string, dependents []string,
) (*chart.Chart, error) {
	if _, err := files.Stat(path.Join(dir, "Chart.yaml")); err != nil {
		return nil, hint.With(err, "Name the directory that holds the chart's Chart.yaml.")
	}
	rules := ignore.Empty()
	if !c.isPackaged || len(dependents) > 0 {
		var err error
		if rules, err = ignoreRules(files, dir); err != nil {
			return nil, err
		}
	}
	contents, err := chartFiles{files, dir, rules}.below(".", nil)
	if err != nil {
		return nil, hint.With(err, "Remove the link, or list it in the chart's .helmignore.")
	}
	loaded, err := c.assemble(files.Name(dir), contents)
	if err != nil {
		return nil, err
	}
	return loaded, c.addMissingDependencies(ctx, loaded, files, dir, dependents)
}

func ignoreRules(files repository.Files, dir string) (*ignore.Rules, error) {
	file := path.Join(dir, ignore.HelmIgnore)
	data, err := files.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text, err := object.ReadText(files.Name(file), data)
	if err != nil {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s: %w", files.Name(file), err), chartHint)
	}
	rules.AddDefaults()
	return rules, nil
}

// chartFiles walks a chart's directory. Like Helm, it follows links.
type chartFiles struct {
	files repository.Files
	dir   string
	rules *ignore.Rules
}

func (w chartFiles) below(relativeDir string, ancestors []string) ([]*loader.BufferedFile, error) {
	dir := path.Join(w.dir, relativeDir)
	resolved, err := w.files.Resolve(dir)
	if err != nil {
		return nil, err
	}
	if slices.Contains(ancestors, resolved) {
		return nil, fmt.Errorf("%s is a link to a directory that holds it", w.files.Name(dir))
	}
	entries, err := w.files.List(dir)
	if err != nil {
		return nil, err
	}
	var found []*loader.BufferedFile
	for _, entry := range entries {
		name := path.Join(relativeDir, entry.Name())
		if own, err := entry.Info(); err == nil && w.rules.Ignore(name, own) {
			continue
		}
		info, err := w.files.Stat(path.Join(w.dir, name))
		switch {
		case err != nil:
			return nil, err
		case w.rules.Ignore(name, info):
		case info.IsDir():
			more, err := w.below(name, append(ancestors, resolved))
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		case info.Mode().IsRegular():
			data, err := w.files.Read(path.Join(w.dir, name))
			if err != nil {
				return nil, err
			}
			// Helm takes UTF-8's byte-order mark off every file, and converts none.
			data = bytes.TrimPrefix(data, []byte("\ufeff"))
			found = append(found, &loader.BufferedFile{Name: name, Data: data})
		}
	}
	return found, nil
}

// assemble makes a chart of the files of dir. Helm would load the subcharts
// too, but in random order, and without a trace of where each one was.
func (c *Chart) assemble(dir string, contents []*loader.BufferedFile) (*chart.Chart, error) {
	c.loaded++
	if c.loaded > limit.Subcharts {
		return nil, fmt.Errorf("%s: %w", c.dir, tooManySubcharts())
	}
	own, subcharts := separateSubcharts(contents)
	values := Values{}
	for _, file := range own {
		var err error
		name := inside(dir, file.Name)
		switch {
		case file.Name == "values.yaml":
			values, err = ParseValues(ValuesText{Name: name, Data: file.Data})
		case slices.Contains(metadataFiles, file.Name):
			file.Data, err = checkedDocument(name, file.Data)
		case isReadByHelm(file.Name):
			file.Data, err = object.ReadText(name, file.Data)
		}
		if err != nil {
			return nil, err
		}
	}
	// Helm would parse the values again, and only their first document.
	own = slices.DeleteFunc(own, func(file *loader.BufferedFile) bool { return file.Name == "values.yaml" })
	loaded, err := loader.LoadFiles(own)
	if err != nil {
		cause := object.WithoutQuotedInput(err.Error())
		return nil, hint.With(fmt.Errorf("%s: %s", inside(dir, "Chart.yaml"), cause), chartHint)
	}
	loaded.Values = values
	for _, file := range slices.Concat(loaded.Templates, loaded.Files) {
		c.places[file] = inside(dir, file.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		subchart, err := c.assembleSubchart(inside(dir, "charts/"+name), subcharts[name])
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(subchart)
	}
	return loaded, nil
}

var metadataFiles = []string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}

// checkedDocument returns a file's one YAML document, once that is known to be valid and within the limits.
func checkedDocument(name string, data []byte) ([]byte, error) {
	only, err := object.Single(name, data)
	if err != nil {
		return nil, err
	}
	_, err = only.Value()
	return only.Text, err
}

// isReadByHelm tells text from the files that a template may want byte for byte.
func isReadByHelm(name string) bool {
	return strings.HasPrefix(name, "templates/") || name == "values.schema.json"
}

func (c *Chart) assembleSubchart(place string, contents []*loader.BufferedFile) (*chart.Chart, error) {
	if path.Ext(place) == ".tgz" {
		var err error
		if contents, err = c.archives.unpack(contents[0].Data); err != nil {
			return nil, hint.With(fmt.Errorf("%s: not a chart archive: %w", place, err),
				"Run `helm dependency build` and commit the archive itself, not a Git LFS pointer to it.")
		}
	}
	return c.assemble(place, contents)
}

// separateSubcharts groups the files of charts/ by their entry in it.
func separateSubcharts(
	contents []*loader.BufferedFile,
) (own []*loader.BufferedFile, subcharts map[string][]*loader.BufferedFile) {
	subcharts = map[string][]*loader.BufferedFile{}
	for _, file := range contents {
		below, inCharts := strings.CutPrefix(file.Name, "charts/")
		entry, name, _ := strings.Cut(below, "/")
		switch {
		case !inCharts || path.Ext(file.Name) == ".prov":
			own = append(own, file)
		case !strings.HasPrefix(entry, "_") && !strings.HasPrefix(entry, "."):
			subcharts[entry] = append(subcharts[entry], &loader.BufferedFile{Name: name, Data: file.Data})
		}
	}
	return own, subcharts
}

// inside names a file of dir. It does not clean dir, which may start with a URL.
func inside(dir, name string) string {
	if dir == "." || strings.HasSuffix(dir, "/.") {
		return strings.TrimSuffix(dir, ".") + name
	}
	return dir + "/" + name
}

// eachChart visits a chart and all below it.
func eachChart(root *chart.Chart, visit func(*chart.Chart)) {
	visit(root)
	for _, dependency := range root.Dependencies() {
		eachChart(dependency, visit)
	}
}

// Name returns the name in Chart.yaml.
func (c *Chart) Name() string { return c.root.Name() }

// Version returns the version in Chart.yaml.
func (c *Chart) Version() string { return c.root.Metadata.Version }
