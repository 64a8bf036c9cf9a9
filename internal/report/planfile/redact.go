package planfile

import (
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// redact masks known secrets in all that a report may print. It comes before any comparison, so that no format, filter
// or summary ever has them.
func (p *Plan) redact(known credential.Known) {
	p.sensitive = known
	if known.IsEmpty() {
		return
	}
	mask := masker(known, func(string) string { return object.Sensitive })
	for i := range p.Trees {
		redactTree(&p.Trees[i], known)
	}
	for _, items := range append(slices.Collect(maps.Values(p.Logged)), p.Warnings, p.Unknown, p.Notes) {
		for i, item := range items {
			items[i].Text = mask(item.Text)
		}
	}
	for i, conflict := range p.Conflicts {
		p.Conflicts[i] = mask(conflict)
	}
	for i, revision := range p.Revisions {
		p.Revisions[i] = report.Revision{
			Source: mask(revision.Source), Chart: mask(revision.Chart),
			Before: mask(revision.Before), After: mask(revision.After),
		}
	}
}

func masker(known credential.Known, maskOf func(secret string) string) func(string) string {
	return func(text string) string { return known.Replace(text, maskOf) }
}

// redactTree masks a secret that only After has as a new value, so that a change of it still shows.
func redactTree(t *report.Tree, known credential.Known) {
	isOld := map[string]bool{}
	asOld := masker(known, func(secret string) string {
		isOld[secret] = true
		return object.Sensitive
	})
	asNew := masker(known, func(string) string { return object.NewValue })
	asOldOrNew := masker(known, func(secret string) string {
		if isOld[secret] || len(t.Before) == 0 {
			return object.Sensitive
		}
		return object.NewValue
	})

	before, applied := withoutDigests(t.Before, t.After), withoutDigests(t.Applied, t.After)
	after := withoutDigests(t.After, t.Before)
	t.Before, t.Applied = report.ReplaceEntries(before, asOld), report.ReplaceEntries(applied, asOld)
	t.After = report.ReplaceEntries(after, asOldOrNew)
	for key, text := range after {
		// One secret may have taken the place of another that Before has too.
		shown := report.ReplaceInKey(key, asOldOrNew)
		if was, existed := before[key]; existed && was != text && t.Before[shown] == t.After[shown] {
			t.After[shown] = report.ReplaceInEntry(text, asNew)
		}
	}
	for i, key := range t.Borrowed {
		t.Borrowed[i] = report.ReplaceInKey(key, asOld)
	}
	t.Drift = slices.Clone(t.Drift)
	for i, sentence := range t.Drift {
		t.Drift[i] = report.ReplaceAfterKind(sentence, asOld)
	}
}

// withoutDigests puts the entries of other in the place of their digests, which masked entries would not match.
func withoutDigests(rendered, other map[string]string) map[string]string {
	full := maps.Clone(rendered)
	for key, text := range rendered {
		if object.IsDigest(text) && text == object.DigestText(other[key]) {
			full[key] = other[key]
		}
	}
	return full
}
