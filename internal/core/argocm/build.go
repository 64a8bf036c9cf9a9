package argocm

import (
	"slices"
	"strings"
)

// Build is what kustomize.buildOptions says.
type Build struct {
	// LoadsOutside lets a kustomization read files outside its directory.
	LoadsOutside bool
	// Reorder is "legacy", "none", or empty for Kustomize's own choice.
	Reorder         string
	LabelsManagedBy bool
	// Unheeded are the flags that are not acted on.
	Unheeded []string
}

// needless are the flags that switch on what is always on here, or programs, each of which is refused where it is used.
var needless = []string{"enable-helm", "enable-alpha-plugins", "enable-exec"}

// Build returns the options for a source's kustomize.version, which may be empty.
func (s Settings) Build(version string) (build Build) {
	options, isOwn := s.BuildOptions[version]
	if !isOwn {
		options = s.BuildOptions[""]
	}
	for _, flag := range strings.Split(" "+strings.Join(strings.Fields(options), " "), " --")[1:] {
		name, value, _ := strings.Cut(strings.Replace(flag, "=", " ", 1), " ")
		// Kustomize 3 had underscores.
		name = strings.ReplaceAll(name, "_", "-")
		value = strings.Trim(value, `"'`)
		switch {
		case name == "load-restrictor":
			build.LoadsOutside = build.LoadsOutside || value == "LoadRestrictionsNone" || value == "none"
		case name == "reorder" && (value == "legacy" || value == "none"):
			build.Reorder = value
		case name == "enable-managedby-label":
			build.LabelsManagedBy = value != "false"
		case !slices.Contains(needless, name):
			build.Unheeded = append(build.Unheeded, "--"+name)
		}
	}
	return build
}
