package spec

import (
	"slices"
	"strconv"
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

// EffectiveSyncOptions returns the options under which Argo CD does what a plan shows. They agree with
// CreateNamespace, and have Argo CD leave ignored fields alone if the application has ignoreDifferences.
func (p Policy) EffectiveSyncOptions(hasIgnoreRules bool) []string {
	options := slices.Clone(p.SyncOptions)
	if p.CreateNamespace != (Option("CreateNamespace", options) == "true") {
		options = withoutOption(options, "CreateNamespace")
		options = append(options, "CreateNamespace="+strconv.FormatBool(p.CreateNamespace))
	}
	if hasIgnoreRules && Option("RespectIgnoreDifferences", options) == "" {
		options = append(options, "RespectIgnoreDifferences=true")
	}
	return options
}

func withoutOption(options []string, name string) []string {
	return slices.DeleteFunc(options, func(option string) bool { return strings.HasPrefix(option, name+"=") })
}
