package object

import (
	"regexp"
	"slices"
	"strings"
)

// The annotations of argocd-vault-plugin.
const (
	VaultIgnoreAnnotation = "avp.kubernetes.io/ignore"
	vaultPathAnnotation   = "avp.kubernetes.io/path"
)

var (
	// pathPlaceholder holds in any object, and keyPlaceholder in one that has vaultPathAnnotation.
	pathPlaceholder = regexp.MustCompile(`<path:[^#<>\n]+#[^<>\n]+>`)
	keyPlaceholder  = regexp.MustCompile(`<[^<>\n]+>`)
)

// VaultPlaceholders finds what argocd-vault-plugin would fill in, within one object.
type VaultPlaceholders struct {
	// pattern is nil for an object that is exempt.
	pattern *regexp.Regexp
}

// VaultPlaceholdersOf goes by the object's annotations.
func VaultPlaceholdersOf(manifest map[string]any) VaultPlaceholders {
	annotations := Map(manifest, "metadata", "annotations")
	switch {
	case annotations[VaultIgnoreAnnotation] == "true":
		return VaultPlaceholders{}
	case annotations[vaultPathAnnotation] != nil:
		return VaultPlaceholders{keyPlaceholder}
	}
	return VaultPlaceholders{pathPlaceholder}
}

// AreIn reports whether a part of the object has a placeholder.
func (p VaultPlaceholders) AreIn(value any) bool {
	switch value := value.(type) {
	case string:
		return p.pattern != nil && strings.Contains(value, "<") && p.pattern.MatchString(value)
	case []any:
		return slices.ContainsFunc(value, p.AreIn)
	case map[string]any:
		for _, item := range value {
			if p.AreIn(item) {
				return true
			}
		}
	}
	return false
}
