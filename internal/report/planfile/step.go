package planfile

import (
	"encoding/json"
	"maps"
	"slices"
)

// step is the planned change of one of the provider's resources, decoded.
type step struct {
	resource resourceChange
	address  string
	// actions are Terraform's, as in "delete, create".
	actions string
	// applied is the state from before the refresh, if the refresh has changed it.
	applied, before, after values
}

// resumes reports whether the step continues an apply that did not finish. Terraform
// shows that as a replacement if the apply was a create, and the id then stays the same.
func (s step) resumes() bool {
	if s.before.Status != "incomplete" || s.actions == "delete" {
		return false
	}
	return s.actions != "delete, create" || s.after.ID == s.before.ID
}

// destroys reports whether the resource's objects are destroyed, before any new ones are made.
func (s step) destroys() bool {
	return s.actions == "delete" || s.actions == "delete, create" && !s.resumes()
}

func (s step) keepsObjects() bool {
	isKnown := s.after.Rendered != nil && len(s.unknownEntries()) == 0
	return isKnown && maps.Equal(s.before.Rendered, s.after.Rendered) && len(s.before.Drift) == 0
}

func (s step) hasUnknownObjects() bool { return isUnknown(s.resource.Change.AfterUnknown, "rendered") }

func isUnknown(afterUnknown json.RawMessage, name string) bool {
	var attributes map[string]json.RawMessage
	return json.Unmarshal(afterUnknown, &attributes) == nil && string(attributes[name]) == "true"
}

// unknownEntries returns the keys of the single objects that are not known until apply. The planned map lacks them.
func (s step) unknownEntries() (keys []string) {
	var marks struct {
		Rendered map[string]bool `json:"rendered"`
	}
	// The mark of a map that is unknown as a whole is no map.
	_ = json.Unmarshal(s.resource.Change.AfterUnknown, &marks)
	for _, key := range slices.Sorted(maps.Keys(marks.Rendered)) {
		if marks.Rendered[key] {
			keys = append(keys, key)
		}
	}
	return keys
}

// afterWithUnknown returns the planned map, in which an object that stays and is unknown looks as it did.
func (s step) afterWithUnknown() map[string]string {
	after := maps.Clone(s.after.Rendered)
	for _, key := range s.unknownEntries() {
		if after == nil {
			after = map[string]string{}
		}
		delete(after, key)
		if text, wasThere := s.before.Rendered[key]; wasThere {
			after[key] = text
		}
	}
	return after
}
