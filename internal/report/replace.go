package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// ReplaceEntries returns a rendered map in which replace has changed the names in the keys, and all texts of the
// objects. Keys that become equal are numbered.
func ReplaceEntries(rendered map[string]string, replace func(string) string) map[string]string {
	if rendered == nil {
		return nil
	}
	replaced := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(rendered)) {
		free := object.UnusedKey(replaced, ReplaceInKey(key, replace))
		replaced[free] = ReplaceInEntry(rendered[key], replace)
	}
	return replaced
}

// ReplaceInKey changes the names in a key of a rendered map.
func ReplaceInKey(key string, replace func(string) string) string {
	path, id, _ := strings.Cut(key, ": ")
	return replace(path) + ": " + ReplaceAfterKind(id, replace)
}

// ReplaceAfterKind keeps the kind that a text starts with, which decides what a removal deletes.
func ReplaceAfterKind(text string, replace func(string) string) string {
	end := strings.Index(text, " ") + 1
	return text[:end] + replace(text[end:])
}

// ReplaceInEntry changes all texts of the object that text holds.
func ReplaceInEntry(text string, replace func(string) string) string {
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
