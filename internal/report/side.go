package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// slot is where an entry is in its tree.
type slot struct {
	path   string
	id     object.ID
	number string
}

func (e *Entry) slotAt(path string) slot { return slot{path, e.ID, e.Number} }

// side is a rendered map, indexed.
type side struct {
	entries []*Entry
	bySlot  map[slot]*Entry
	byID    map[object.ID][]*Entry
	// byPath has every application, also one without entries.
	byPath map[string][]*Entry
	// declarations are the Applications and sets, by the path of the node that they state.
	declarations map[string]*Entry
}

func newSide(rendered map[string]string) *side {
	s := &side{
		entries: Entries(rendered), bySlot: map[slot]*Entry{}, byID: map[object.ID][]*Entry{},
		byPath: map[string][]*Entry{}, declarations: map[string]*Entry{},
	}
	for _, e := range s.entries {
		s.bySlot[e.slotAt(e.Path)] = e
		s.byID[e.ID] = append(s.byID[e.ID], e)
		s.byPath[e.Path] = append(s.byPath[e.Path], e)
		for above := record.Parent(e.Path); above != "" && !s.has(above); above = record.Parent(above) {
			s.byPath[above] = nil
		}
	}
	for _, e := range s.entries {
		if child := e.Path + "/" + e.ID.Name; e.isNode() && s.has(child) {
			s.declarations[child] = e
		} else if e.isNode() && e.Path == e.ID.Name {
			s.declarations[e.Path] = e
		}
	}
	return s
}

// addDeclared adds the applications that are declared and have no entries, since they are empty or not rendered.
// One that restates an application above it has no place of its own.
func (s *side) addDeclared() {
	for _, e := range s.entries {
		child := e.Path + "/" + e.ID.Name
		isNew := e.ID.GroupKind() == spec.ApplicationKind && !s.has(child)
		if isNew && !slices.Contains(strings.Split(e.Path, "/"), e.ID.Name) {
			s.byPath[child] = nil
			s.declarations[child] = e
		}
	}
}

func (s *side) has(path string) bool {
	_, found := s.byPath[path]
	return found
}

func (s *side) paths() []string { return slices.SortedFunc(maps.Keys(s.byPath), comparePaths) }
