package planfile

import (
	"cmp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// sourceValues are the arguments of a source that its key in revisions is made of.
type sourceValues struct {
	RepoURL        string `json:"repo_url"`
	Chart          string `json:"chart"`
	TargetRevision string `json:"target_revision"`
}

// name is the source's key without its target revision.
func (s sourceValues) name() string {
	if s.Chart == "" {
		return s.RepoURL
	}
	return strings.TrimSuffix(s.RepoURL, "/") + "/" + s.Chart
}

func (v values) sources() []sourceValues {
	sources := v.Sources
	if application := v.root("", spec.Direct).Application; application != nil {
		for _, source := range application.Sources {
			sources = append(sources, sourceValues{source.RepoURL, source.Chart, source.TargetRevision})
		}
	}
	return sources
}

// plannedRevisions returns the export revisions. That is unknown after a change of a target revision, and then the
// arguments stand in for it. Only a source that the export has named before is taken, since a URL may hold a login.
func (s step) plannedRevisions() map[string]string {
	if s.after.Revisions != nil {
		return s.after.Revisions
	}
	planned := map[string]string{}
	for _, source := range s.after.sources() {
		for key, revision := range s.before.Revisions {
			target, isOfSource := strings.CutPrefix(key, source.name()+"@")
			switch {
			case !isOfSource:
			case target == cmp.Or(source.TargetRevision, target):
				planned[key] = revision
			default:
				planned[source.name()+"@"+source.TargetRevision] = source.TargetRevision
			}
		}
	}
	for key := range planned {
		// Another source has had this revision all along.
		planned[key] = cmp.Or(s.before.Revisions[key], planned[key])
	}
	return planned
}
