package argocm

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/wildcard"
)

// KindPattern has a glob for the group, and one for the kind.
type KindPattern struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
}

// patternOf reads "<group><separator><kind>", a kind of the core group, or "all".
func patternOf(text, separator string) KindPattern {
	if text == "all" {
		return KindPattern{Group: "*", Kind: "*"}
	}
	if group, kind, hasGroup := strings.Cut(text, separator); hasGroup {
		return KindPattern{Group: group, Kind: kind}
	}
	return KindPattern{Kind: text}
}

func (p KindPattern) matches(kind schema.GroupKind) bool {
	return wildcard.Matches(p.Group, kind.Group) && wildcard.Matches(p.Kind, kind.Kind)
}

// addCustomization reads a key resource.customizations.<what>.<kind>.
func (s *Settings) addCustomization(what string, kind KindPattern, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
	case what == "health":
		s.LuaChecks = append(s.LuaChecks, kind)
	case what == "knownTypeFields":
		s.warnOfKnownTypes(kind)
	case what == "ignoreDifferences":
		var rule spec.IgnoreDifference
		if err := decode(text, &rule); err != nil {
			return err
		}
		rule.Group, rule.Kind = kind.Group, kind.Kind
		rule.Name, rule.Namespace = "", ""
		s.Ignore = append(s.Ignore, rule)
		return ignore.Rules{rule}.Validate()
	}
	return nil
}

// addCustomizations reads the older form, which has all kinds in one key. A key of the newer form in data beats it.
func (s *Settings) addCustomizations(text string, data map[string]any) error {
	var byKind map[string]struct {
		Health            string `json:"health.lua"`
		IgnoreDifferences string `json:"ignoreDifferences"`
		KnownTypeFields   any    `json:"knownTypeFields"`
	}
	if err := decode(text, &byKind); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(byKind)) {
		kind := patternOf(name, "/")
		if byKind[name].Health != "" {
			s.LuaChecks = append(s.LuaChecks, kind)
		}
		if byKind[name].KnownTypeFields != nil {
			s.warnOfKnownTypes(kind)
		}
		newer := strings.Replace(strings.Replace(name, "*/*", "all", 1), "/", "_", 1)
		if data[customizationsKey+".ignoreDifferences."+newer] != nil {
			continue
		}
		if err := s.addCustomization("ignoreDifferences", kind, byKind[name].IgnoreDifferences); err != nil {
			return err
		}
	}
	return nil
}

func (s *Settings) warnOfKnownTypes(kind KindPattern) {
	s.warnUnheeded("knownTypeFields for "+kind.Kind, ownDriftRules)
}

// IgnoreFor returns the global ignoreDifferences that are for any of some kinds.
func (s Settings) IgnoreFor(kinds []schema.GroupKind) (rules []spec.IgnoreDifference) {
	for _, rule := range s.Ignore {
		if slices.ContainsFunc(kinds, KindPattern{Group: rule.Group, Kind: rule.Kind}.matches) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// HasLuaCheck reports whether the settings judge the health of a kind with a script.
func (s Settings) HasLuaCheck(kind schema.GroupKind) bool {
	return slices.ContainsFunc(s.LuaChecks, func(pattern KindPattern) bool { return pattern.matches(kind) })
}
