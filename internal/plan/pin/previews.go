package pin

import (
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// PreviewLog notes the previews that a run need not warn of as idle. It is safe for concurrent use.
type PreviewLog struct{ settled sync.Map }

// Settle notes that a preview has been used or warned of, and reports whether that is news.
func (l *PreviewLog) Settle(preview Override) bool {
	_, isKnown := l.settled.LoadOrStore(preview.Idle(), true)
	return !isKnown
}

// Open returns the previews among overrides that are not settled.
func (l *PreviewLog) Open(overrides []Override) []Override {
	return slices.DeleteFunc(slices.Clone(overrides), func(override Override) bool {
		_, isSettled := l.settled.Load(override.Idle())
		return isSettled || !override.isPreview()
	})
}

// NoteRevisions settles the previews that would redirect a source among some Fetcher's Revisions.
func (l *PreviewLog) NoteRevisions(overrides []Override, revisions map[string]string) {
	for name := range revisions {
		// Both the URL and the revision may have an @ of their own.
		for i, letter := range name {
			if letter == '@' {
				l.Settle(overrideFor(overrides, name[:i], name[i+1:]))
			}
		}
	}
}

// Idle says, as a sentence, that the override matches no source.
func (o Override) Idle() string {
	sentence := "No git source is " + source.Redact(o.RepoURL)
	if len(o.TargetRevisions) > 0 {
		sentence += " at " + strings.Join(o.TargetRevisions, " or ")
	}
	return sentence + ", so this plan shows nothing of " + source.Redact(o.Path) + o.Revision + "."
}
