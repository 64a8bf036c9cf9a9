package render

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// fluxChart is the chart of a HelmRelease, as source-controller and helm-controller change it.
type fluxChart struct {
	madeArtifact
	// dir is the chart's directory. The files around it stay, since a dependency may be among them.
	dir string
}

// chartOf returns the chart that a HelmRelease has from a source.
func (r renderer) chartOf(ctx context.Context, source spec.Artifact) (*fluxChart, error) {
	if source.Chart != nil {
		return r.buildChart(ctx, source.Chart)
	}
	made, err := r.artifact(ctx, source)
	if err != nil {
		return nil, err
	}
	chart := made.chartIn(".")
	if _, isAtTop := made.set["Chart.yaml"]; !isAtTop {
		// Helm takes the directory off that a packaged chart is in.
		if found, _ := fs.Glob(made.fs, "*/Chart.yaml"); len(found) == 1 {
			chart.dir = path.Dir(found[0])
		}
	}
	return chart, chart.setBuild(abbreviated(made.revision))
}

// isPackagedByFlux reports whether source-controller makes a source's chart from a directory. Only then does Flux read
// .helmignore.
func isPackagedByFlux(source spec.Artifact) bool {
	if source.Generated != nil {
		return slices.ContainsFunc(source.Generated.Recipes, func(recipe spec.Recipe) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(recipe.Sources)), isPackagedByFlux)
		})
	}
	return source.Chart != nil && source.Chart.From != nil && path.Ext(source.Chart.Chart) != ".tgz"
}

// isBuiltOncePerVersion reports whether source-controller keeps a chart from git while its version stays the same.
func isBuiltOncePerVersion(source spec.Artifact) bool {
	return source.Chart != nil && source.Chart.From != nil && !source.Chart.NamesRevision
}

// chartArtifact is the artifact of a HelmChart, which has only the chart.
func (r renderer) chartArtifact(ctx context.Context, source *spec.ChartArtifact) (*madeArtifact, error) {
	chart, err := r.buildChart(ctx, source)
	if err != nil {
		return nil, err
	}
	return &madeArtifact{set: chart.set.Below(chart.dir), prefix: chart.prefix, revision: chart.revision}, nil
}

func (r renderer) buildChart(ctx context.Context, source *spec.ChartArtifact) (*fluxChart, error) {
	chart, err := r.findChart(ctx, source)
	if err != nil {
		return nil, err
	}
	var build []string
	if source.NamesRevision && source.From != nil {
		build = append(build, abbreviated(chart.revision))
	}
	if len(source.ValuesFiles) > 0 {
		// This is the generation of a new HelmChart.
		build = append(build, "1")
		if err := chart.replaceValues(source); err != nil {
			return nil, err
		}
	}
	if len(build) == 0 {
		return chart, nil
	}
	return chart, chart.setBuild(strings.Join(build, "."))
}

func (r renderer) findChart(ctx context.Context, source *spec.ChartArtifact) (*fluxChart, error) {
	if source.From != nil {
		made, err := r.artifact(ctx, *source.From)
		if err != nil {
			return nil, err
		}
		return made.chartIn(artifact.Clean(source.Chart)).unpacked()
	}
	files, version, err := r.fetch(ctx, spec.Artifact{Chart: source}.Source())
	if err != nil {
		return nil, err
	}
	set, err := artifact.Of(files.FS, ".")
	return &fluxChart{madeArtifact{set: set, prefix: files.Prefix, revision: version}, "."}, err
}

// chartIn returns a chart whose files may be changed.
func (m *madeArtifact) chartIn(dir string) *fluxChart {
	chart := &fluxChart{*m, dir}
	chart.set = maps.Clone(m.set)
	return chart
}

// unpacked puts a directory into the place of a chart that its source has as an archive.
func (c *fluxChart) unpacked() (*fluxChart, error) {
	file, isArchive := c.set[c.dir]
	if !isArchive {
		return c, nil
	}
	data, err := file.Read()
	if err != nil {
		return nil, err
	}
	files, err := helm.Archive{Name: c.prefix + c.dir, Data: data}.Files()
	if err != nil {
		return nil, err
	}
	contents, err := artifact.Of(files.FS, ".")
	if err != nil {
		return nil, err
	}
	delete(c.set, c.dir)
	return c, c.set.Add(c.dir, contents)
}

// abbreviated returns the digits of a commit or a digest that Flux puts into a chart's version. Zeros stand for a
// revision that cannot be known.
func abbreviated(revision string) string {
	const digits = 12
	return (revision[strings.LastIndex(revision, ":")+1:] + strings.Repeat("0", digits))[:digits]
}

// replaceValues merges the valuesFiles into the place of the chart's values.yaml.
func (c *fluxChart) replaceValues(source *spec.ChartArtifact) error {
	var files []artifact.File
	for _, name := range source.ValuesFiles {
		file, exists := c.set[artifact.Clean(name)]
		if exists {
			files = append(files, file)
		} else if !source.IgnoreMissingValuesFiles {
			return hint.With(fmt.Errorf("valuesFiles: %s does not exist", c.prefix+artifact.Clean(name)),
				"Give its path from the root of the source, or of a chart from a HelmRepository. "+
					"Set ignoreMissingValuesFiles if the file is optional.")
		}
	}
	merged, err := artifact.MergeValues(files...)
	if err != nil {
		return fmt.Errorf("valuesFiles: %w", err)
	}
	if len(files) > 0 {
		c.set[path.Join(c.dir, "values.yaml")] = merged
	}
	return nil
}

// setBuild sets what follows the + in the chart's version. It leaves a faulty Chart.yaml for the loader to report.
func (c *fluxChart) setBuild(build string) error {
	metadata := c.chartMetadata(c.dir)
	version, _ := semver.NewVersion(fmt.Sprint(metadata["version"]))
	if version == nil {
		return nil
	}
	built, err := version.SetMetadata(build)
	if err != nil {
		return err
	}
	metadata["version"] = built.String()
	text, err := yaml.Marshal(metadata)
	c.set[path.Join(c.dir, "Chart.yaml")] = artifact.NewFile(text)
	return err
}

// chartMetadata returns the fields of a Chart.yaml, or nil if there is none that can be read.
func (m *madeArtifact) chartMetadata(dir string) map[string]any {
	file, exists := m.set[path.Join(dir, "Chart.yaml")]
	if !exists {
		return nil
	}
	data, _ := file.Read()
	document, _ := object.Single("Chart.yaml", data)
	value, _ := document.Value()
	metadata, _ := value.(map[string]any)
	return metadata
}

func (r renderer) filesOfChart(chart *fluxChart) repository.Files {
	return repository.Files{FS: chart.set.FS(), Prefix: chart.prefix, Reading: r.reading}
}
