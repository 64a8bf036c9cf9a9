package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// redact masks known secrets in all that a report may print. It comes before any comparison, so that no format, filter
// or summary ever has them.
func (in *Input) redact(known credential.Known) {
	in.sensitive = known
	if known.IsEmpty() {
		return
	}
	mask := masker(known, func(string) string { return object.Sensitive })
	for i := range in.Trees {
		in.Trees[i].redact(known)
	}
	for _, items := range [][]Item{in.Warnings, in.Notes} {
		for i, item := range items {
			items[i].Text = mask(item.Text)
		}
	}
	for i, conflict := range in.Conflicts {
		in.Conflicts[i] = mask(conflict)
	}
	for i, revision := range in.Revisions {
		in.Revisions[i] = Revision{mask(revision.Source), mask(revision.Before), mask(revision.After)}
	}
}

func masker(known credential.Known, maskOf func(secret string) string) func(string) string {
	return func(text string) string { return known.Replace(text, maskOf) }
}

// redact masks a secret that only After has as a new value, so that a change of it still shows.
func (t *Tree) redact(known credential.Known) {
	isOld := map[string]bool{}
	asOld := masker(known, func(secret string) string {
		isOld[secret] = true
		return object.Sensitive
	})
	asNew := masker(known, func(string) string { return NewValue })
	asOldOrNew := masker(known, func(secret string) string {
		if isOld[secret] || len(t.Before) == 0 {
			return object.Sensitive
		}
		return NewValue
	})

	before, applied := withoutDigests(t.Before, t.After), withoutDigests(t.Applied, t.After)
	after := withoutDigests(t.After, t.Before)
	t.Before, t.Applied = ReplaceEntries(before, asOld), ReplaceEntries(applied, asOld)
	t.After = ReplaceEntries(after, asOldOrNew)
	for key, text := range after {
		// One secret may have taken the place of another that Before has too.
		shown := replaceInKey(key, asOldOrNew)
		if was, existed := before[key]; existed && was != text && t.Before[shown] == t.After[shown] {
			t.After[shown] = replaceInEntry(text, asNew)
		}
	}
	t.Drift = slices.Clone(t.Drift)
	for i, sentence := range t.Drift {
		t.Drift[i] = replaceAfterKind(sentence, asOld)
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

// ReplaceEntries returns a rendered map in which replace has changed the names in the keys, and all texts of the
// objects. Keys that become equal are numbered.
func ReplaceEntries(rendered map[string]string, replace func(string) string) map[string]string {
	if rendered == nil {
		return nil
	}
	replaced := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(rendered)) {
		shown := replaceInKey(key, replace)
		free := shown
		for number := 2; replaced[free] != ""; number++ {
			free = fmt.Sprintf("%s (%d)", shown, number)
		}
		replaced[free] = replaceInEntry(rendered[key], replace)
	}
	return replaced
}

func replaceInKey(key string, replace func(string) string) string {
	path, id, _ := strings.Cut(key, ": ")
	return replace(path) + ": " + replaceAfterKind(id, replace)
}

// replaceAfterKind keeps the kind that a text starts with, which decides what a removal deletes.
func replaceAfterKind(text string, replace func(string) string) string {
	end := strings.Index(text, " ") + 1
	return text[:end] + replace(text[end:])
}

func replaceInEntry(text string, replace func(string) string) string {
	fields := (&Entry{Text: text}).Object().Object
	isChanged := false
	replaced := object.ReplaceTexts(fields, func(value string) string {
		next := replace(value)
		isChanged = isChanged || next != value
		return next
	})
	if !isChanged {
		return text
	}
	return object.Printable(replaced)
}
