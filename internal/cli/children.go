package cli

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/reach"
)

// lacksChildren reports whether a gap leaves open which Applications a node renders, if it renders any.
func (p memberPair) lacksChildren(missing gap.Gap) bool {
	last := p.on(p.after.Node == nil)
	isOfUnusedValues := last.isRoot() && slices.ContainsFunc(last.root.unusedValues(), func(unused gap.Gap) bool {
		return unused.Part == missing.Part
	})
	return missing.Part == "" || last.Set != nil || isOfUnusedValues
}

// mayHideChildren reports whether a node that is not wholly rendered may have Applications that no search has found.
func (c coverage) mayHideChildren(p memberPair) bool {
	return c.statesApplications(c.base, p.before) || c.statesApplications(c.target, p.after)
}

// statesApplications looks for Applications in a node's inline values, and in those of its files that hold no root.
func (c coverage) statesApplications(s *side, m member) bool {
	if m.Node == nil {
		return false
	}
	hasThemInline := func(from spec.Source) bool {
		return from.Helm != nil && statedRepository.MatchString(from.Helm.Values)
	}
	if slices.ContainsFunc(m.Spec.Sources, hasThemInline) {
		return true
	}
	signs := signs{place: s.place, byFile: map[string]bool{}}
	return slices.ContainsFunc(c.filesOf(s, m), func(file string) bool { return signs.in(file) && !s.hasRootIn(file) })
}

// filesOf returns the files that the sources of a node may read.
func (c coverage) filesOf(s *side, m member) []string {
	if m.Node == nil {
		return nil
	}
	read := s.place.repository.Reach()
	read.AddApplication(m.Spec, c.isHere)
	read.AddManifest(m.manifest(), c.isHere)
	return read.Files()
}

// statedPath finds a key such as path or chartPath with a relative path, in YAML, a template or Jsonnet.
var statedPath = regexp.MustCompile(`[pP]ath"?: *["']?((?:\./)?\w[\w./-]*)`)

// changedAtStatedPaths returns the changed files of the sources whose paths a node's files spell out. Known
// applications may have the same sources, with other settings.
func (c coverage) changedAtStatedPaths(p memberPair) []string {
	return c.changedIn(func(s *side, read *reach.Reach) {
		for _, file := range c.filesOf(s, p.on(s == c.base)) {
			for _, match := range statedPath.FindAllSubmatch(s.place.repository.Content(file), -1) {
				read.AddSources([]spec.Source{{RepoURL: thisSide, Path: string(match[1])}}, c.isHere)
			}
		}
	})
}

// changedForUnknownChildren returns the changed files that an Application which is not known may read. Its source
// is taken to be any directory with a manifest that no known application reads.
func (c coverage) changedForUnknownChildren() []string {
	return c.changedIn(func(s *side, read *reach.Reach) {
		known := s.place.repository.Reach()
		c.addKnown(s, known)
		directories := map[string]bool{}
		// The search for roots has named what cannot be listed.
		_ = fs.WalkDir(s.place.files, ".", func(name string, entry fs.DirEntry, err error) error {
			isHidden := strings.HasPrefix(path.Base(name), ".")
			switch {
			case err != nil || name == ".":
			case entry.IsDir() && (isHidden || s.place.holdsNoManifests(name)):
				return fs.SkipDir
			case entry.IsDir() || isHidden || known.Reads(name):
			case isManifestFile(name) || path.Ext(name) == ".jsonnet":
				directories[path.Dir(name)] = true
				read.AddPath(name)
			}
			return nil
		})
		for dir := range directories {
			if r := s.place.directoryRoot(dir); r != nil {
				read.AddSources(r.Application.Sources, c.isHere)
			}
		}
	})
}
