package kustomize

import (
	"maps"
	"slices"
	"strings"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// nodeOf converts an object for the library. The library's own way is through
// YAML text, and fails on lines that start with a tab.
func nodeOf(value any) *kyaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &kyaml.Node{Kind: kyaml.MappingNode, Tag: kyaml.NodeTagMap}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, nodeOf(key), nodeOf(value[key]))
		}
		return node
	case []any:
		node := &kyaml.Node{Kind: kyaml.SequenceNode, Tag: kyaml.NodeTagSeq}
		for _, item := range value {
			node.Content = append(node.Content, nodeOf(item))
		}
		return node
	case string:
		node := &kyaml.Node{Kind: kyaml.ScalarNode, Tag: kyaml.NodeTagString, Value: value}
		// A merge keeps the style, so quotes on every string would turn a patch's numbers into text.
		if strings.Contains(value, "\n") {
			node.Style = kyaml.DoubleQuotedStyle
		}
		return node
	}
	node := &kyaml.Node{Kind: kyaml.ScalarNode, Value: object.Canonical(value)}
	node.Tag = node.ShortTag()
	return node
}
