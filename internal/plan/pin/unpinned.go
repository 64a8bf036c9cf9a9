package pin

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Unpinned is what a render has asked that will be asked anew at apply, and that the same apply may change.
type Unpinned struct {
	// Moving are the repositories, charts and artifacts whose revision is no version, such as a branch or a range.
	Moving []string
	// Listings are those of cluster Secrets and of forges.
	Lookups, Listings, Capabilities bool
}

var endsInVersion = regexp.MustCompile(`@(.*[/-])?v?\d+\.\d+\.\d+[\w.+-]*$`)

// Lacking returns what used has and p does not pin.
func (p Pins) Lacking(used Pins) (unpinned Unpinned) {
	for _, key := range slices.Sorted(maps.Keys(used.Commits)) {
		if p.Commits[key] == "" && !endsInVersion.MatchString(key) {
			unpinned.Moving = append(unpinned.Moving, key)
		}
	}
	for name := range used.Capabilities {
		if _, isPinned := p.Capabilities[name]; !isPinned {
			unpinned.Capabilities = true
		}
	}
	for _, question := range slices.Sorted(maps.Keys(used.Answers)) {
		switch {
		case p.Answers[question] != nil:
		case isOfMovingPackage(question) || strings.HasPrefix(question, fileQuestion):
			unpinned.Moving = append(unpinned.Moving, "the "+question)
		case startsWithAny(question, chartQuestion, artifactQuestion, refQuestion, repositoriesQuestion, settingsQuestion):
		case strings.HasPrefix(question, LookupQuestion):
			unpinned.Lookups = true
		default:
			unpinned.Listings = true
		}
	}
	return unpinned
}

// isOfMovingPackage reports whether a question asks for a chart or an artifact by neither a version nor a digest.
func isOfMovingPackage(question string) bool {
	isOfPackage := startsWithAny(question, chartQuestion, artifactQuestion)
	return isOfPackage && !endsInVersion.MatchString(question) && !strings.Contains(question, "@sha256:")
}

// OfSources returns the pins without the capabilities, of which a render without a cluster has only made up its own.
func (p Pins) OfSources() Pins {
	p.Capabilities = nil
	return p
}
