package report

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Revision is a source that moves. Before is empty for a new one.
type Revision struct {
	// Source is a key of the export revisions. It is empty for a chart that only the objects tell of.
	Source        string
	Before, After string
	// Chart is empty for a repository.
	Chart string
}

// AddRevisions adds the sources of after that before has at another revision, or lacks.
func (in *Input) AddRevisions(before, after map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(after)) {
		revision := Revision{Source: key, Before: before[formerKey(key, before, after)], After: after[key]}
		if !commitOrDigest.MatchString(revision.After) && !commitOrDigest.MatchString(revision.Before) {
			revision.Chart = path.Base(withoutTarget(key))
		}
		if revision.Before != revision.After && !slices.Contains(in.Revisions, revision) {
			in.Revisions = append(in.Revisions, revision)
		}
	}
}

// RevisionsBetween lists the sources of after that before has at another revision, or lacks.
func RevisionsBetween(before, after map[string]string) []Revision {
	var in Input
	in.AddRevisions(before, after)
	return in.Revisions
}

// formerKey returns the key that a source had under its last target revision, or "" if that is in doubt.
func formerKey(key string, before, after map[string]string) string {
	if _, stays := before[key]; stays {
		return key
	}
	onlyIn := func(side, other map[string]string) (keys []string) {
		for candidate := range side {
			if _, isInBoth := other[candidate]; !isInBoth && withoutTarget(candidate) == withoutTarget(key) {
				keys = append(keys, candidate)
			}
		}
		return keys
	}
	if gone := onlyIn(before, after); len(gone) == 1 {
		return gone[0]
	}
	return ""
}

func withoutTarget(key string) string { return key[:max(strings.LastIndex(key, "@"), 0)] }

var (
	commitOrDigest = regexp.MustCompile(`^(sha256:)?[0-9a-f]{40,64}$`)
	longHash       = regexp.MustCompile(`\b([0-9a-f]{10})[0-9a-f]{30,54}\b`)
	chartLabel     = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+\.\d+.*)$`)
	exactVersion   = regexp.MustCompile(`^v?\d+\.\d+\.\d+\S*$`)
)

// Short abbreviates the commits and the digests in a revision.
func Short(revision string) string { return longHash.ReplaceAllString(revision, "$1") }

// withChartsOf adds the charts whose versions only the objects tell: those in git, subcharts, and those that are
// not rendered here.
func withChartsOf(changes []*Change, fetched []Revision) []Revision {
	revisions := slices.Clone(fetched)
	for _, change := range changes {
		before, after := chartsOf(change.ID, change.Before), chartsOf(change.ID, change.After)
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if before[name] != "" && before[name] != after[name] {
				revisions = withChart(revisions, Revision{Chart: name, Before: before[name], After: after[name]})
			}
		}
	}
	return revisions
}

func withChart(revisions []Revision, chart Revision) []Revision {
	isSame := func(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }
	for i, known := range revisions {
		// A dependency may go by an alias in labels.
		isOfChart := known.Chart == chart.Chart || known.Chart != "" && known.Source != ""
		switch {
		case !isSame(known.After, chart.After):
		case isOfChart && isSame(known.Before, chart.Before):
			return revisions
		case known.Chart == chart.Chart && known.Before == "":
			revisions[i].Before = chart.Before
			return revisions
		}
	}
	return append(revisions, chart)
}

// chartsOf returns, by name, the versions of the chart that has rendered an object and of those that it asks for.
func chartsOf(id object.ID, fields map[string]any) map[string]string {
	charts := map[string]string{}
	add := func(name, version string) {
		if name != "" && exactVersion.MatchString(version) {
			// A label cannot hold a plus sign.
			charts[name] = strings.ReplaceAll(version, "_", "+")
		}
	}
	for _, label := range []string{"chart", "helm.sh/chart"} {
		if match := chartLabel.FindStringSubmatch(object.String(fields, "metadata", "labels", label)); match != nil {
			add(match[1], match[2])
		}
	}
	spec := object.Map(fields, "spec")
	switch id.GroupKind().String() {
	case "Application.argoproj.io":
		for _, source := range append(object.Maps(spec["sources"]), object.Map(spec, "source")) {
			add(object.String(source, "chart"), object.String(source, "targetRevision"))
		}
	case "HelmRelease.helm.toolkit.fluxcd.io":
		add(object.String(spec, "chart", "spec", "chart"), object.String(spec, "chart", "spec", "version"))
	case "OCIRepository.source.toolkit.fluxcd.io":
		if strings.Contains(object.String(spec, "layerSelector", "mediaType"), "helm.chart") {
			add(path.Base(object.String(spec, "url")), object.String(spec, "ref", "tag"))
		}
	}
	return charts
}
