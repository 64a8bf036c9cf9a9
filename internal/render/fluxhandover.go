package render

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
)

// asFluxHasIt renders a source that is handed to Flux from only the files that Flux will have.
func (r renderer) asFluxHasIt(c checkout, tool Tool, render func(checkout) (Result, error)) (Result, error) {
	isPackagedChart := c.source.Chart != "" || tool == Helm && c.source.IsOCI()
	if !r.env.IsForFlux || isPackagedChart {
		return render(c)
	}
	var rules *artifact.Rules
	// Flux is told by name which files of a plain directory to read.
	if tool != Directory {
		found, err := r.ignoreRules(c)
		if err != nil {
			return Result{}, err
		}
		rules = &found
	}
	view := artifact.NewView(c.files.FS, rules)
	c.whole, c.files.FS = c.files.FS, view
	result, err := render(c)
	isOfGit := func(name string) bool { return strings.HasPrefix(path.Base(name), ".git") }
	hidden := slices.DeleteFunc(view.Hidden(), isOfGit)
	if err != nil {
		return Result{}, (&madeArtifact{omissions: []omission{{hidden, ignoredHint}}}).explain(err)
	}
	if len(hidden) > 0 {
		result.Warnings = append(result.Warnings, warncode.FluxDropsFiles.Label("The plan is without "+
			strings.Join(hidden, ", ")+". Flux drops symbolic links, what .sourceignore lists and, without that, "+
			"images and archives. To keep a file, add a line that starts with ! to .sourceignore."))
	}
	return result, nil
}

// ignoreRules looks through a repository only once for all the applications of a tree.
func (r renderer) ignoreRules(c checkout) (artifact.Rules, error) {
	read := sync.OnceValues(func() (artifact.Rules, error) {
		set, err := artifact.Of(c.files.FS, ".", artifact.Submodules(c.files.FS)...)
		if err != nil {
			return artifact.Rules{}, err
		}
		return artifact.RulesOf(set, "")
	})
	if r.env.Artifacts != nil {
		first, _ := r.env.Artifacts.rules.LoadOrStore(c.source.RepoURL+"@"+c.revision, read)
		read = first.(func() (artifact.Rules, error))
	}
	return read()
}
