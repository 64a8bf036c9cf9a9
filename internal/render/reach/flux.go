package reach

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
)

// AddApplication is AddSources for an application that may stand for one of Flux's objects.
func (r *Reach) AddApplication(application spec.Application, isHere func(spec.Source) bool) {
	build := application.Flux
	switch {
	case build == nil:
		r.AddSources(application.Sources, isHere)
	case build.Kustomize != nil:
		r.inArtifact(build.Artifact, artifact.Clean(build.Kustomize.Path), isHere, func(dir string) {
			r.addFluxDirectory(dir)
			for _, component := range build.Kustomize.Components {
				r.addEntry(dir, component)
			}
		})
	case build.Release != nil:
		r.inArtifact(build.Artifact, ".", isHere, r.addChart)
	}
}

// addFluxDirectory adds what Flux builds of a directory.
func (r *Reach) addFluxDirectory(dir string) {
	if r.repository.IsKustomization(dir) {
		r.addKustomization(dir)
		return
	}
	for _, entry := range r.repository.list(dir) {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() {
			r.addFluxDirectory(name)
		} else if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" {
			r.add(name)
		}
	}
}

var capture = regexp.MustCompile(`\{\w+\}`)

// inArtifact calls add with the directory of the repository that a directory of an artifact is. Of an artifact that is
// copied together, it adds all that is copied.
func (r *Reach) inArtifact(from spec.Artifact, dir string, isHere func(spec.Source) bool, add func(dir string)) {
	switch {
	case from.Git != nil:
		if isHere(from.Source()) {
			r.AddPath(path.Join(from.Git.Dir, ".sourceignore"))
			for above := dir; above != "."; above = path.Dir(above) {
				r.AddPath(path.Join(from.Git.Dir, above, ".sourceignore"))
			}
			add(path.Join(cmp.Or(from.Git.Dir, "."), dir))
		}
		for _, include := range from.Git.Includes {
			r.inArtifact(include.Artifact, artifact.Clean(include.From), isHere, r.AddPath)
		}
	case from.Chart != nil && from.Chart.From != nil:
		r.inArtifact(*from.Chart.From, artifact.Clean(from.Chart.Chart), isHere, r.addChart)
		for _, file := range from.Chart.ValuesFiles {
			r.inArtifact(*from.Chart.From, artifact.Clean(file), isHere, r.AddPath)
		}
	case from.Generated != nil:
		for _, recipe := range from.Generated.Recipes {
			for _, step := range recipe.Copy {
				alias, glob := artifact.SplitAlias(capture.ReplaceAllString(step.From, "*"))
				r.inArtifact(recipe.Sources[alias], artifact.Clean(strings.TrimSuffix(glob, "**")), isHere, r.AddPath)
			}
		}
	}
}
