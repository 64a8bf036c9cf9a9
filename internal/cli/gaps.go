package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/reach"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// coverage sets what has been rendered against the files that the change touches.
type coverage struct {
	base, target *side
	own          ownRepository
	pairs        []memberPair
	changed      []string
	// isUnrecognised reports that no source names this repository by a URL that the checkout knows.
	isUnrecognised bool
}

const brokenBase = "The base is broken here, so this part shows as new and its deletions are not known: "

// gaps returns all that is not compared.
func (c coverage) gaps() []gap.Gap {
	ofUnknownChildren := sync.OnceValue(c.changedForUnknownChildren)
	gaps := c.unreadableFiles()
	for _, p := range c.pairs {
		for _, found := range c.gapsOf(p) {
			found.Changed = c.changedIn(func(s *side, read *reach.Reach) {
				for _, name := range found.Reads {
					read.AddPath(name)
				}
				if found.Reads == nil {
					c.addAll(read, p.on(s == c.base))
				}
			})
			if p.lacksChildren(found) && c.mayHideChildren(p) {
				found.Changed = slices.Concat(found.Changed, ofUnknownChildren(), c.changedAtStatedPaths(p))
				slices.Sort(found.Changed)
				found.Changed = slices.Compact(found.Changed)
			}
			gaps = append(gaps, found)
		}
		gaps = append(gaps, c.lookalikes(p.after)...)
	}
	for i := range gaps {
		gaps[i].Reason = object.WithoutHashes(strings.ReplaceAll(gaps[i].Reason, "\n", " "))
		gaps[i].Remedy = inFlags(gaps[i].Remedy)
	}
	return gaps
}

func (c coverage) gapsOf(p memberPair) []gap.Gap {
	switch {
	case p.after.hasFailed():
		return []gap.Gap{c.gapOfFailure(p.after)}
	case p.before.hasFailed() && !errors.Is(p.before.Failure, tree.ErrWithheld):
		missing := c.gapOfFailure(p.before)
		if p.after.Node == nil {
			missing.Reason = "It is gone, and what it had is not known: " + missing.Reason
		} else {
			missing.Reason = brokenBase + missing.Reason
		}
		return append(p.after.gaps(), missing)
	}
	gaps := p.after.gaps()
	for _, old := range p.before.gaps() {
		if !slices.ContainsFunc(gaps, func(known gap.Gap) bool { return known.Part == old.Part }) {
			old.Reason = "in the base, " + old.Reason
			gaps = append(gaps, old)
		}
	}
	return gaps
}

func (c coverage) gapOfFailure(m member) gap.Gap {
	missing := gap.Of("", m.Failure)
	missing.Path = m.Path
	if m.root.directory != nil && m.isRoot() {
		missing.Reason = fmt.Sprintf("the %s in %s may render Applications, and fails: %s",
			m.root.directory.tool, m.root.file(), missing.Reason)
		missing.Remedy += " If it takes settings, name a root that has it as its source."
	}
	if i := slices.IndexFunc(m.Spec.Sources, c.own.isLookalike); i >= 0 {
		missing.Remedy = repoRemedy(m.Spec.Sources[i]) + " " + missing.Remedy
	}
	return missing
}

// gaps returns the parts that a rendered node lacks.
func (m member) gaps() []gap.Gap {
	if m.Node == nil {
		return nil
	}
	gaps := slices.DeleteFunc(slices.Clone(m.root.rendering.Gaps), func(g gap.Gap) bool { return g.Path != m.Path })
	if m.isRoot() {
		gaps = append(gaps, m.root.unusedValues()...)
	}
	for _, skipped := range m.root.rendering.Skipped {
		if skipped.Path == m.Path && gap.IsUnavailable(skipped.Cause) {
			missing := gap.Of(skipped.File, skipped.Cause)
			missing.Path, missing.Reads = m.Path, []string{skipped.File}
			missing.Reason = strings.TrimPrefix(missing.Reason, skipped.File+": ")
			gaps = append(gaps, missing)
		}
	}
	if m.Held {
		gaps = append(gaps, gap.Gap{
			Path: m.Path, Reason: "its set's rolling sync does not reach it, so it is not rendered",
			Remedy: "Give it the labels of a step whose maxUpdate is not 0.",
		})
	}
	return gaps
}

// lookalikes returns a gap if a node is rendered from a URL that may be this repository's, and the change touches
// the files that it would then read.
func (c coverage) lookalikes(m member) []gap.Gap {
	if m.Node == nil || m.Failure != nil {
		return nil
	}
	isDoubtful := func(s spec.Source) bool {
		return s.RepoURL != thisSide && c.isHere(s) && !c.own.isNamedBy(s.RepoURL)
	}
	i := slices.IndexFunc(m.Spec.Sources, isDoubtful)
	if i < 0 {
		return nil
	}
	changed := c.changedIn(func(_ *side, read *reach.Reach) { read.AddSources(m.Spec.Sources, isDoubtful) })
	if len(changed) == 0 {
		return nil
	}
	return []gap.Gap{{
		Path: m.Path, Changed: changed, Remedy: repoRemedy(m.Spec.Sources[i]),
		Reason: "it is read from another URL than this checkout's remotes, and so is the same on both sides",
	}}
}

func repoRemedy(s spec.Source) string {
	return "If " + source.Redact(s.RepoURL) + " is this repository, give that URL as --repo."
}

// unreadableFiles names the files that look like a root and are none, unless a failure has named them.
func (c coverage) unreadableFiles() (gaps []gap.Gap) {
	unreadable := map[string]error{}
	maps.Copy(unreadable, c.base.unreadable)
	maps.Copy(unreadable, c.target.unreadable)
	for _, file := range slices.Sorted(maps.Keys(unreadable)) {
		missing := gap.Of("", unreadable[file])
		switch {
		case c.target.unreadable[file] == nil && !c.target.hasRootIn(file):
			continue
		case c.target.unreadable[file] == nil:
			missing.Reason = brokenBase + missing.Reason
		case c.base.unreadable[file] == nil && c.base.hasRootIn(file):
			continue
		default:
			missing.Reason = "it may hold an Application, and cannot be read: " + missing.Reason
		}
		missing.Path = file
		missing.Changed = c.changedIn(func(_ *side, read *reach.Reach) { read.AddPath(file) })
		gaps = append(gaps, missing)
	}
	return gaps
}

// unread returns the changed files that are no root's, and from which no application is known to take anything.
func (c coverage) unread(gaps []gap.Gap) []string {
	read := c.changedIn(c.addKnown)
	for _, r := range c.target.forest {
		for _, skipped := range r.rendering.Skipped {
			read = slices.DeleteFunc(read, func(name string) bool { return name == skipped.File })
		}
	}
	for _, missing := range gaps {
		read = append(read, missing.Changed...)
	}
	return slices.DeleteFunc(slices.Clone(c.changed), func(name string) bool { return slices.Contains(read, name) })
}

// addKnown adds the files of the roots of a side, and all that their trees are known to read.
func (c coverage) addKnown(s *side, read *reach.Reach) {
	for _, r := range s.forest {
		if r.directory == nil {
			read.AddPath(r.file())
		}
		for _, m := range r.members() {
			read.AddApplication(m.Spec, c.isHere)
			if m.Set != nil {
				read.AddGenerators(m.manifest(), c.isHere)
			}
		}
	}
}

// changedIn returns the changed files that add puts in the reach of either side.
func (c coverage) changedIn(add func(s *side, read *reach.Reach)) []string {
	if len(c.changed) == 0 {
		return nil
	}
	before, after := c.base.place.repository.Reach(), c.target.place.repository.Reach()
	add(c.base, before)
	add(c.target, after)
	return slices.DeleteFunc(slices.Clone(c.changed), func(name string) bool {
		return !before.Reads(name) && !after.Reads(name)
	})
}

// addAll adds all that a node, and what it could generate, may read. That includes the file that states it.
func (c coverage) addAll(read *reach.Reach, m member) {
	if m.Node == nil {
		return
	}
	read.AddApplication(m.Spec, c.isHere)
	if m.Flux != nil {
		for _, file := range m.Flux.Files {
			read.AddPath(file)
		}
	}
	read.AddManifest(m.manifest(), c.isHere)
	switch {
	case !m.isRoot():
		// Only a file that is read as it is written gives a line.
		if m.Origin.Line > 0 {
			read.AddPath(m.Origin.File)
		}
	case m.root.directory == nil:
		read.AddPath(m.root.file())
	default:
		read.AddValues(c.isHere)
	}
}

// isHere reports whether the change may reach a source.
func (c coverage) isHere(s spec.Source) bool {
	if s.RepoURL == thisSide {
		return true
	}
	revision := cmp.Or(s.TargetRevision, "HEAD")
	isFollowed := c.own.follows(revision) || strings.Contains(revision, "{{")
	mayBeOwn := c.isUnrecognised || c.own.mayBeMeantBy(s)
	return isFollowed && mayBeOwn && s.Chart == ""
}

// some lists the first few names.
func some(names []string) string {
	const shown = 10
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
