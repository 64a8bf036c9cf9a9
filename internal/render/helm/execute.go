package helm

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// rendering is a chart that is ready for Helm's engine.
type rendering struct {
	*Chart
	host         *intercept.Host
	release      Release
	capabilities *chartutil.Capabilities
	// values are the release's over the chart's.
	values map[string]any
	// removable are the keys of those that Helm would remove if their unknown values were null.
	removable []string
	isUpgrade bool
	// skipsNotes leaves NOTES.txt out. It gives no object, but it can stop the render.
	skipsNotes bool
}

func (r rendering) execute(ctx context.Context) (execution, error) {
	templates := r.templates()
	session := intercept.NewSession(ctx, r.host, intercept.Release{
		Name:               r.release.Name,
		HasSensitiveValues: len(r.release.SensitiveValues) > 0 || r.release.HasEncryptedValues,
		Removable:          r.removable,
		IsManifest: func(name string) bool {
			return templates[name] != nil && !strings.HasPrefix(path.Base(name), "_")
		},
	})
	outputs, err := r.runEngine(ctx, session)
	if err != nil {
		return execution{}, err
	}
	var documents []*document
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		template := r.places[templates[name]]
		// A template may print one of the chart's files, whose later documents would be lost.
		if strings.Contains(outputs[name], "\r---") {
			return execution{}, hint.With(fmt.Errorf("%s: a line of its output ends in a carriage return alone", template),
				"Save the file that it prints as UTF-8, with LF or CRLF line ends.")
		}
		documents = append(documents, r.documentsOf(template, session.WithTimesMasked(outputs[name]))...)
	}
	r.trimLastManifest(documents)
	manifests, err := r.decode(documents)
	if err != nil {
		return execution{}, err
	}
	return execution{manifests: manifests, usage: session.Finish()}, nil
}

func (r rendering) runEngine(ctx context.Context, session *intercept.Session) (map[string]string, error) {
	options := chartutil.ReleaseOptions{
		Name: r.release.Name, Namespace: r.release.Namespace, IsInstall: !r.isUpgrade, IsUpgrade: r.isUpgrade,
		// A revision that counted would make every render differ from the last.
		Revision: 1,
	}
	// Aliases share their files, which must be spliced only once.
	written := map[*chart.File][]byte{}
	for _, file := range r.templates() {
		written[file] = file.Data
	}
	for file, text := range written {
		spliced, err := session.SpliceFile(file.Name, string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.places[file], err)
		}
		file.Data = []byte(spliced)
		if r.skipsNotes && strings.HasSuffix(file.Name, "NOTES.txt") {
			file.Data = nil
		}
	}
	outputs, err := r.library.render(r.root, engineInput{
		values: r.release.Values, options: options, capabilities: r.capabilities, client: session,
	})
	for file, text := range written {
		file.Data = text
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && r.isUpgrade && asksForPassword(err):
		return nil, passwordDemand{r.templateError(err, session.Failure())}
	case err != nil:
		return nil, r.templateError(err, session.Failure())
	}
	size := 0
	for _, output := range outputs {
		size += len(output)
		if size > limit.Output {
			return nil, fmt.Errorf("%s: %w", r.dir, limit.Exceeded("the chart prints more than %s", limit.MiB(limit.Output)))
		}
	}
	return outputs, nil
}

// templates returns the templates by the names that the engine gives them.
func (c *Chart) templates() map[string]*chart.File {
	templates := map[string]*chart.File{}
	eachChart(c.root, func(owner *chart.Chart) {
		for _, template := range owner.Templates {
			templates[path.Join(owner.ChartFullPath(), template.Name)] = template
		}
	})
	return templates
}
