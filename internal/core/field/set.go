package field

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// self marks a node that is itself a member of the set, besides its children.
const self Step = "."

// Set is a set of paths, in the shape of FieldsV1.
type Set map[Step]Set

// SetOf returns the fields that an entry of managedFields holds.
func SetOf(entry metav1.ManagedFieldsEntry) Set {
	fields := Set{}
	if entry.FieldsV1 != nil {
		// The server has validated the notation; an entry that is not a set holds nothing.
		_ = json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields)
	}
	return fields
}

// SetFrom returns the fields that the fieldsV1 of an unstructured object holds.
func SetFrom(fieldsV1 map[string]any) Set {
	fields := make(Set, len(fieldsV1))
	for step := range fieldsV1 {
		fields[Step(step)] = SetFrom(object.Map(fieldsV1, step))
	}
	return fields
}

// HeldBy returns the fields that the selected entries of managedFields hold.
func HeldBy(entries []metav1.ManagedFieldsEntry, selects func(metav1.ManagedFieldsEntry) bool) Set {
	held := Set{}
	for _, entry := range entries {
		if selects(entry) {
			held.Merge(SetOf(entry))
		}
	}
	return held
}

// Held returns the fields that any entry of managedFields holds.
func Held(entries []metav1.ManagedFieldsEntry) Set {
	return HeldBy(entries, func(metav1.ManagedFieldsEntry) bool { return true })
}

// IsWholeSelector reports whether the field at path is a selector that is held as one value. The server defaults no
// key of such a selector, and an apply removes the keys that it lacks.
func (s Set) IsWholeSelector(path Path) bool {
	below, isHeld := s.At(path)
	return isHeld && below.IsLeaf() && strings.HasSuffix(strings.ToLower(string(path.Last())), "selector")
}

// Steps returns the sorted steps that lead further into the set.
func (s Set) Steps() []Step {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(step Step) bool { return step == self })
}

// IsLeaf reports whether the set stands for one value as a whole.
func (s Set) IsLeaf() bool { return len(s) == 0 }

// HasSelf reports whether the node itself is a member, not only fields below it.
func (s Set) HasSelf() bool {
	_, found := s[self]
	return found || s.IsLeaf()
}

// At returns the part of the set below path.
func (s Set) At(path Path) (Set, bool) {
	for _, step := range path {
		var found bool
		if s, found = s[step]; !found {
			return nil, false
		}
	}
	return s, true
}

// Leaves returns the paths that the set holds as whole values.
func (s Set) Leaves() []Path {
	var leaves []Path
	for _, step := range s.Steps() {
		if s[step].IsLeaf() {
			leaves = append(leaves, Path{step})
		}
		for _, below := range s[step].Leaves() {
			leaves = append(leaves, append(Path{step}, below...))
		}
	}
	return leaves
}

// Add makes path a member.
func (s Set) Add(path Path) {
	child, found := s[path[0]]
	if child == nil {
		child = Set{}
		s[path[0]] = child
	}
	wasMember := found && child.IsLeaf()
	if len(path) > 1 {
		child.Add(path[1:])
	}
	if !child.IsLeaf() && (wasMember || len(path) == 1) {
		child[self] = Set{}
	}
}

// AddAll adds the fields of the value at path. Without a schema, only a list of named items is more than one value.
func (s Set) AddAll(path Path, value any) {
	fields, _ := value.(map[string]any)
	for name, child := range fields {
		s.AddAll(path.Child(Name(name)), child)
	}
	items := slices.DeleteFunc(object.Maps(value), func(item map[string]any) bool { return item["name"] == nil })
	for _, item := range items {
		s.AddAll(path.Child(Keyed(map[string]any{"name": item["name"]})), item)
	}
	if len(fields)+len(items) == 0 {
		s.Add(path)
	}
}

// Merge adds all of another set.
func (s Set) Merge(other Set) {
	for step, below := range other {
		if s[step] == nil {
			s[step] = Set{}
		}
		s[step].Merge(below)
	}
}

// Cut removes path and all below it, and then each parent that holds nothing
// else. It returns the paths that were members.
func (s Set) Cut(path Path) []Path {
	node, found := s.At(path)
	if !found {
		return nil
	}
	cut := []Path{path}
	for _, leaf := range node.Leaves() {
		cut = append(cut, slices.Concat(path, leaf))
	}
	for ; len(path) > 0; path = path.Parent() {
		parent, _ := s.At(path.Parent())
		delete(parent, path.Last())
		if len(parent.Steps()) > 0 {
			break
		}
		if len(path) > 1 && !parent.IsLeaf() {
			cut = append(cut, path.Parent())
		}
	}
	return cut
}
