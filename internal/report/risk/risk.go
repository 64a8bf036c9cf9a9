// Package risk finds, with no cluster, what a reviewer must not miss in a change. Each rule is a pure function in a
// file of its own. A rule speaks only of what the change brings, never of what was so before.
package risk

import (
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Rule names a kind of risk. The names are in users' policies, so none is ever renamed.
type Rule string

// The rules.
const (
	ImmutableField Rule = "immutable-field"
	Claim          Rule = "claim"
	CRDVersion     Rule = "crd-version"
	RemovedAPI     Rule = "removed-api"
	WiderRBAC      Rule = "wider-rbac"
	Privileged     Rule = "privileged"
	PublicService  Rule = "public-service"
	ScaleToZero    Rule = "scale-to-zero"
	MajorVersion   Rule = "major-version"
	DroppedValue   Rule = "dropped-value"
)

// Object is an object that a change adds, edits or removes.
type Object struct {
	ID object.ID
	// Application is any name that is the same for the objects of one application.
	Application string
	// Before is nil for a new object, and After for one that goes.
	Before, After map[string]any
	// IsUpdated reports that After is written over Before. It is false for a hook and a re-created object.
	IsUpdated bool
	// KubeVersion is that of its cluster, or empty.
	KubeVersion string
}

// Finding is a risk in the object at Index.
type Finding struct {
	Rule  Rule
	Index int
	// Text continues a sentence that starts with the object.
	Text string
}

// InObjects applies the rules about objects. Its findings are in the order of the rules, the gravest first.
func InObjects(objects []Object) (findings []Finding) {
	rules := []struct {
		name  Rule
		check func(Object) []string
		// isAboutGain marks a rule that has nothing to say of an object which only has a new name.
		isAboutGain bool
	}{
		{ImmutableField, immutableFields, false},
		{Claim, claimChanges, false},
		{CRDVersion, droppedVersions, false},
		{RemovedAPI, removedAPI, false},
		{Privileged, newPrivileges, true},
		{PublicService, newExposure, true},
		{WiderRBAC, newRBAC(objects).widenings, true},
		{ScaleToZero, scalesToZero, false},
	}
	formers := formersOf(objects)
	for _, rule := range rules {
		for i, o := range objects {
			if o.After == nil {
				continue
			}
			texts := rule.check(o)
			if former := formers[i]; former != nil && rule.isAboutGain && len(texts) > 0 {
				o.Before = former
				texts = rule.check(o)
			}
			for _, text := range texts {
				findings = append(findings, Finding{rule.name, i, text})
			}
		}
	}
	return findings
}

// formersOf pairs new objects with those that they seem to replace: of one kind and application, and with the most
// similar name. It returns the fields of the latter, by the index of the former.
func formersOf(objects []Object) map[int]map[string]any {
	gone := slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return o.After != nil })
	formers := map[int]map[string]any{}
	for i, o := range objects {
		if o.Before != nil {
			continue
		}
		best, highest := -1, 0
		for j, old := range gone {
			isAlike := old.ID.GroupKind() == o.ID.GroupKind() && old.ID.Cluster == o.ID.Cluster
			if !isAlike || old.Application != o.Application {
				continue
			}
			if score := sharedWords(old.ID.Name, o.ID.Name); score > highest {
				best, highest = j, score
			}
		}
		if best >= 0 {
			formers[i] = gone[best].Before
			gone = slices.Delete(gone, best, best+1)
		}
	}
	return formers
}

func sharedWords(a, b string) (shared int) {
	isBreak := func(r rune) bool { return strings.ContainsRune("-:.", r) }
	words := strings.FieldsFunc(b, isBreak)
	for word := range strings.FieldsFuncSeq(a, isBreak) {
		if slices.Contains(words, word) {
			shared++
		}
	}
	return shared
}

func (o Object) kind() string { return o.ID.GroupKind().String() }

// valueAt returns the value at a path such as spec.selector, or nil.
func valueAt(fields map[string]any, path string) any {
	names := strings.Split(path, ".")
	return object.Map(fields, names[:len(names)-1]...)[names[len(names)-1]]
}

// textsIn returns the strings among the items of a list.
func textsIn(list any) (texts []string) {
	items, _ := list.([]any)
	for _, item := range items {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// without returns the texts that others lacks, each once.
func without(texts, others []string) (rest []string) {
	for _, text := range texts {
		if !slices.Contains(others, text) && !slices.Contains(rest, text) {
			rest = append(rest, text)
		}
	}
	return rest
}
