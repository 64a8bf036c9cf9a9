package chart

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

var errNotIndex = errors.New("it is not the index of a Helm repository")

// chartVersion is one version of a chart, as an index lists it.
type chartVersion struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest" yaml:"digest"`
	URLs    []string `json:"urls" yaml:"urls"`
}

// digest returns "" if the index gives none that can be checked.
func (v chartVersion) digest() string {
	digest := digestPrefix + strings.TrimPrefix(strings.ToLower(v.Digest), digestPrefix)
	if validDigest.MatchString(digest) {
		return digest
	}
	return ""
}

// index maps a chart's name to its versions, which are parsed on first use: an index
// can have tens of megabytes, of which a run needs a few charts.
type index map[string]func() []chartVersion

func (i index) names() []string { return slices.Sorted(maps.Keys(i)) }

// versions leaves out the entries that are malformed.
func (i index) versions(name string) []chartVersion {
	if i[name] == nil {
		return nil
	}
	isMalformed := func(v chartVersion) bool { return v.Version == "" || len(v.URLs) == 0 }
	return slices.DeleteFunc(slices.Clone(i[name]()), isMalformed)
}

func parseIndex(text []byte) (index, error) {
	text = object.Text(text)
	if parsed, ok := parseJSONIndex(text); ok {
		return parsed, nil
	}
	sections, ok := splitCharts(text)
	if !ok {
		return parseWholeIndex(text)
	}
	whole := sync.OnceValue(func() index {
		parsed, _ := parseWholeIndex(text)
		return parsed
	})
	parsed := index{}
	for name, section := range sections {
		parsed[name] = sync.OnceValue(func() []chartVersion {
			versions, err := parseVersions(section)
			if err == nil {
				return versions
			}
			// An anchor may be in another chart's section.
			if strings.Contains(err.Error(), "unknown anchor") && whole() != nil {
				return whole().versions(name)
			}
			for _, item := range splitItems(section) {
				wellFormed, _ := parseVersions(item)
				versions = append(versions, wellFormed...)
			}
			return versions
		})
	}
	return parsed, nil
}

func parseVersions(list []byte) ([]chartVersion, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(list, &document); err != nil {
		return nil, err
	}
	return decodeVersions(&document), nil
}

func decodeVersions(list *yaml.Node) []chartVersion {
	var versions []chartVersion
	_ = list.Decode(&versions) // it goes on past a value of the wrong type
	return versions
}

// parseWholeIndex is the slow way, for YAML that is not laid out as generators do it.
func parseWholeIndex(text []byte) (index, error) {
	var file struct {
		APIVersion string               `yaml:"apiVersion"`
		Entries    map[string]yaml.Node `yaml:"entries"`
	}
	if yaml.Unmarshal(text, &file) != nil || (file.APIVersion == "" && file.Entries == nil) {
		return nil, errNotIndex
	}
	parsed := index{}
	for name, list := range file.Entries {
		parsed[name] = sync.OnceValue(func() []chartVersion { return decodeVersions(&list) })
	}
	return parsed, nil
}

// parseJSONIndex reads what `helm repo index --json` writes.
func parseJSONIndex(text []byte) (index, bool) {
	var file struct {
		Entries map[string]json.RawMessage `json:"entries"`
	}
	if json.Unmarshal(text, &file) != nil || file.Entries == nil {
		return nil, false
	}
	parsed := index{}
	for name, list := range file.Entries {
		parsed[name] = sync.OnceValue(func() (versions []chartVersion) {
			_ = json.Unmarshal(list, &versions) // it goes on past a value of the wrong type
			return versions
		})
	}
	return parsed, true
}
