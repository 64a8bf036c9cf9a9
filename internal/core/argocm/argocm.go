// Package argocm reads Argo CD's settings, the ConfigMap argocd-cm, as far as they decide an application's objects.
// No setting names a program here, so the settings may come from a pull request.
package argocm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Name is that of the ConfigMap.
const Name = "argocd-cm"

// The keys of the ConfigMap.
const (
	BuildOptionsKey   = "kustomize.buildOptions"
	ExclusionsKey     = "resource.exclusions"
	InclusionsKey     = "resource.inclusions"
	SchemesKey        = "helm.valuesFileSchemes"
	customizationsKey = "resource.customizations"
	compareOptionsKey = "resource.compareoptions"
	maskedKey         = "resource.sensitive.mask.annotations"
)

// Settings are pinned as JSON, and so hold nothing of the keys that may have a secret.
// The zero value stands for no Argo CD at all, and excludes nothing.
type Settings struct {
	// BuildOptions are by the version of Kustomize, and by "" for any other.
	BuildOptions map[string]string `json:"buildOptions,omitempty"`
	// Filters each exclude some kinds.
	Filters []Filter                `json:"filters,omitempty"`
	Ignore  []spec.IgnoreDifference `json:"ignore,omitempty"`
	// LuaChecks are the kinds that have a health check in Lua.
	LuaChecks []KindPattern `json:"luaChecks,omitempty"`
	// Schemes are those by which a Helm value file may be named. Without any, no scheme is judged.
	Schemes []string `json:"schemes,omitempty"`
	// Warnings are sentences about what is not honoured.
	Warnings []string `json:"warnings,omitempty"`
}

// Parse reads a stream of manifests that has the ConfigMap, or else a mapping of the keys of its data.
func Parse(file string, text []byte) (Settings, error) {
	text, err := object.ReadText(file, text)
	if err != nil {
		return Settings{}, err
	}
	var found []map[string]any
	for _, document := range object.Split(file, text) {
		value, err := document.Value()
		if err != nil {
			return Settings{}, err
		}
		fields, _ := value.(map[string]any)
		switch {
		case fields["kind"] == "ConfigMap" && object.String(fields, "metadata", "name") == Name:
			found = append(found, object.Map(fields, "data"))
		case isBareData(fields):
			found = append(found, fields)
		}
	}
	if len(found) != 1 {
		return Settings{}, hint.With(fmt.Errorf("%s has %d ConfigMaps named %s", file, len(found), Name),
			"Give one, as `kubectl get configmap %s --output yaml` prints it.", Name)
	}
	return FromData(found[0])
}

func isBareData(fields map[string]any) bool {
	hasDot := func(key string) bool { return strings.Contains(key, ".") }
	return fields["kind"] == nil && slices.ContainsFunc(slices.Collect(maps.Keys(fields)), hasDot)
}

// FromData reads the data of the ConfigMap.
func FromData(data map[string]any) (Settings, error) {
	settings := Settings{BuildOptions: map[string]string{}}
	var filter Filter
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(data)) {
		text, isText := data[key].(string)
		if !isText && data[key] != nil {
			text = object.Canonical(data[key])
		}
		var err error
		switch {
		case strings.HasPrefix(key+".", BuildOptionsKey+"."):
			version := strings.TrimPrefix(strings.TrimPrefix(key, BuildOptionsKey), ".")
			settings.BuildOptions[version] = text
		case key == ExclusionsKey:
			err = decode(text, &filter.Exclusions)
		case key == InclusionsKey:
			err = decode(text, &filter.Inclusions)
		case key == SchemesKey:
			settings.Schemes = strings.Fields(strings.ReplaceAll(text, ",", " "))
		case key == compareOptionsKey:
			settings.warnOfCompareOptions(text)
		case key == customizationsKey:
			err = settings.addCustomizations(text, data)
		case strings.HasPrefix(key, customizationsKey+"."):
			what, kind, _ := strings.Cut(strings.TrimPrefix(key, customizationsKey+"."), ".")
			err = settings.addCustomization(what, patternOf(kind, "_"), text)
		default:
			settings.warnIfUnheeded(key, text)
		}
		if err != nil {
			errs = append(errs, hint.With(fmt.Errorf("%s: %s: %w", Name, key, err), "Correct that key."))
		}
	}
	settings.Filters = []Filter{filter}
	return settings, errors.Join(errs...)
}

func (s *Settings) warnIfUnheeded(key, text string) {
	turnsToolOff := text == "false" && slices.Contains([]string{"helm.enable", "kustomize.enable", "jsonnet.enable"}, key)
	switch {
	case turnsToolOff:
		s.warnUnheeded(key+" = false", "such sources are rendered all the same")
	case key == "configManagementPlugins" && text != "":
		s.warnUnheeded(key, "only the provider's plugins, or --plugin, can name a program")
	case key == maskedKey && text != "":
		s.warnUnheeded(key, "plans and reports show those annotations")
	}
}

// ownDriftRules is why no setting of Argo CD's comparison has an effect.
const ownDriftRules = "the provider finds drift by its own rules"

func (s *Settings) warnUnheeded(setting, reason string) {
	s.Warnings = append(s.Warnings, fmt.Sprintf("%s: %s is not acted on: %s.", Name, setting, reason))
}

// warnOfCompareOptions names the options that differ from Argo CD's defaults.
func (s *Settings) warnOfCompareOptions(text string) {
	var options struct {
		IgnoreAggregatedRoles bool `json:"ignoreAggregatedRoles"`
		// IgnoreResourceStatusField is a string, except that YAML reads the value off as false.
		IgnoreResourceStatusField json.RawMessage `json:"ignoreResourceStatusField"`
	}
	if decode(text, &options) != nil {
		s.warnUnheeded(compareOptionsKey, ownDriftRules)
		return
	}
	if options.IgnoreAggregatedRoles {
		s.warnUnheeded(compareOptionsKey+": ignoreAggregatedRoles", ownDriftRules)
	}
	if !slices.Contains([]string{"", "null", `""`, `"all"`}, string(options.IgnoreResourceStatusField)) {
		s.warnUnheeded(compareOptionsKey+": ignoreResourceStatusField", ownDriftRules)
	}
}

// RefusedScheme returns the scheme of a Helm value file if Argo CD does not allow it, and otherwise "".
func (s Settings) RefusedScheme(valueFile string) string {
	scheme, _, isURL := strings.Cut(valueFile, "://")
	isAllowed := func(allowed string) bool { return strings.EqualFold(allowed, scheme) }
	if !isURL || len(s.Schemes) == 0 || slices.ContainsFunc(s.Schemes, isAllowed) {
		return ""
	}
	return scheme
}

// decode reads a value that is YAML in a string.
func decode(text string, target any) error {
	value, err := object.Document{Text: []byte(text), Origin: object.Origin{File: "its value", Line: 1}}.Value()
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(object.Canonical(value)), target) != nil {
		return errors.New("its value has a list, a mapping or a string where Argo CD takes another")
	}
	return nil
}
