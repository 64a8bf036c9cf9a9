package spec

import (
	"slices"
	"strings"
)

// The values that each of Argo CD's sync options takes.
var syncOptions = map[string][]string{
	"Prune":                       {"true", "false", "confirm"},
	"Delete":                      {"true", "false", "confirm"},
	"PrunePropagationPolicy":      {"foreground", "background", "orphan"},
	"PruneLast":                   nil,
	"Replace":                     nil,
	"Force":                       nil,
	"ServerSideApply":             nil,
	"ClientSideApplyMigration":    nil,
	"Validate":                    nil,
	"SkipDryRunOnMissingResource": nil,
	"CreateNamespace":             nil,
	"ApplyOutOfSyncOnly":          nil,
	"RespectIgnoreDifferences":    nil,
	"FailOnSharedResource":        nil,
}

// IsSyncOption reports whether Argo CD knows an option such as "Prune=false".
func IsSyncOption(option string) bool {
	name, value, _ := strings.Cut(option, "=")
	values, known := syncOptions[name]
	if values == nil {
		values = []string{"true", "false"}
	}
	return known && slices.Contains(values, value)
}

// Option returns the value of a sync option in the first list that has it, or "".
func Option(name string, lists ...[]string) string {
	for _, option := range slices.Concat(lists...) {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return value
		}
	}
	return ""
}
