package standin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
	"testing/fstest"
	"time"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

type chartSpec struct {
	Chart, Version, ReconcileStrategy string
	ValuesFiles                       []string
}

var errNotInIndex = errors.New("the index lacks the version")

// pullChart reconciles a HelmChart. It goes by the index that its repository last fetched.
func (f *flux) pullChart(ctx context.Context, p *player) (time.Duration, error) {
	wanted := decode[chartSpec](fieldAt(p.obj, "spec"))
	ref := sourceRef(p.obj)
	maps.Copy(p.Variables, variables{
		"chart":   wanted.Chart,
		"version": wanted.Version,
		"kind":    ref.Kind,
		"source":  ref.Name,
	})
	repository, fetched, err := f.sourceNamed(ctx, ref)
	if err != nil {
		return 0, err
	}
	if repository == nil || fetched.files == nil && !isOCIHelmRepository(repository) {
		return 0, errors.Join(errors.New("its source has no artifact"), p.play(ctx, "no-artifact"))
	}
	p.Facts["status.observedSourceArtifactRevision"] = fetched.revision
	chart := artifact{files: fetched.files, dir: path.Clean(wanted.Chart)}
	if ref.Kind == helmRepositories.name {
		chart, err = f.download(ctx, repository, fetched, wanted)
	}
	var metadata []string
	if _, commit, isGit := strings.Cut(fetched.revision, "sha1:"); isGit && wanted.ReconcileStrategy == "Revision" {
		metadata = append(metadata, commit[:12])
	}
	if err == nil && len(wanted.ValuesFiles) > 0 {
		metadata = append(metadata, fmt.Sprint(p.obj.GetGeneration()))
		chart, err = chart.withValues(wanted.ValuesFiles)
	}
	var name string
	if err == nil {
		chart, name, err = chart.withBuildMetadata(strings.Join(metadata, "."))
	}
	if err != nil {
		f.log.Printf("HelmChart %s: %v", p.obj.GetName(), err)
		return 0, p.play(ctx, "absent")
	}
	f.store(p, chart)
	p.Facts["status.observedChartName"] = name
	maps.Copy(p.Variables, variables{"chart": name, "version": chart.revision})
	return 0, p.play(ctx, "pulled")
}

func (f *flux) download(
	ctx context.Context, repository live, index artifact, wanted chartSpec,
) (chart artifact, err error) {
	if index.files != nil {
		if wanted.Version, err = highestIn(index.files["index.yaml"].Data, wanted); err != nil {
			return chart, err
		}
	}
	from, err := f.remotesOf(ctx, repository)
	if err != nil {
		return chart, err
	}
	pulled, err := from.Chart(ctx, textAt(repository, "spec.url"), wanted.Chart, wanted.Version)
	if err != nil {
		return chart, err
	}
	files, err := source.OpenArchive(pulled.Archive, source.ArchiveOptions{MaxBytes: 100 << 20, StripTop: true})
	if err == nil {
		chart.files, err = copyOf(files)
	}
	return chart, err
}

func highestIn(indexText []byte, wanted chartSpec) (string, error) {
	var index struct {
		Entries map[string][]struct{ Version *semver.Version }
	}
	allowed, err := semver.NewConstraint(wanted.Version)
	if err := errors.Join(err, yaml.Unmarshal(indexText, &index)); err != nil {
		return "", err
	}
	var highest *semver.Version
	for _, entry := range index.Entries[wanted.Chart] {
		if allowed.Check(entry.Version) && (highest == nil || entry.Version.GreaterThan(highest)) {
			highest = entry.Version
		}
	}
	if highest == nil {
		return "", errNotInIndex
	}
	return highest.Original(), nil
}

// with returns the artifact with one file of its directory replaced.
func (a artifact) with(name string, content any) artifact {
	a.files = maps.Clone(a.files)
	a.files[path.Join(a.dir, name)] = &fstest.MapFile{Data: []byte(object.Canonical(content))}
	return a
}

// withValues merges files in place of the chart's own values.
func (a artifact) withValues(names []string) (artifact, error) {
	var texts []helm.ValuesText
	for _, name := range names {
		data, err := fs.ReadFile(a.files, path.Clean(name))
		if err != nil {
			return a, err
		}
		texts = append(texts, helm.ValuesText{Name: name, Data: data})
	}
	values, err := helm.ParseValues(texts...)
	return a.with("values.yaml", values), err
}

// withBuildMetadata makes the chart's version, with the metadata if there is any, the artifact's revision.
func (a artifact) withBuildMetadata(metadata string) (chart artifact, name string, err error) {
	var file fields
	text, err := fs.ReadFile(a.files, path.Join(a.dir, "Chart.yaml"))
	if err := errors.Join(err, yaml.Unmarshal(text, &file)); err != nil {
		return a, "", err
	}
	a.revision = fmt.Sprint(file["version"])
	if metadata != "" {
		version, _, _ := strings.Cut(a.revision, "+")
		a.revision = version + "+" + metadata
		file["version"] = a.revision
		a = a.with("Chart.yaml", file)
	}
	return a, fmt.Sprint(file["name"]), nil
}
