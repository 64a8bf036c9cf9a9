package diff

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// document is JSON or YAML that a string holds. Without a value it stands as its remark alone.
type document struct {
	remark string
	value  any
}

// literal is a scalar of a YAML document as it was written, since 1.10 is not 1.1 to every reader.
type literal string

// withDocuments returns two values in which the strings that differ, and that hold JSON or YAML on both sides, are
// taken apart. It changes neither of its arguments.
func withDocuments(before, after any) (any, any) {
	switch was := before.(type) {
	case string:
		if now, isText := after.(string); isText && was != now {
			return asDocuments(was, now)
		}
	case map[string]any:
		if now, isMap := after.(map[string]any); isMap {
			return mapsWithDocuments(was, now)
		}
	case []any:
		if now, isList := after.([]any); isList {
			return listsWithDocuments(was, now)
		}
	}
	return before, after
}

func mapsWithDocuments(before, after map[string]any) (map[string]any, map[string]any) {
	before, after = maps.Clone(before), maps.Clone(after)
	for key := range before {
		if _, stays := after[key]; stays {
			before[key], after[key] = withDocuments(before[key], after[key])
		}
	}
	return before, after
}

// listsWithDocuments pairs items by their names. Items without one are paired by position, if none comes or goes.
func listsWithDocuments(before, after []any) ([]any, []any) {
	before, after = slices.Clone(before), slices.Clone(after)
	nameOf := func(item any) string {
		fields, _ := item.(map[string]any)
		return object.String(fields, "name")
	}
	positions := map[string]int{}
	for j, item := range after {
		positions[nameOf(item)] = j
	}
	for i, item := range before {
		j, isPaired := i, len(before) == len(after)
		if name := nameOf(item); name != "" {
			j, isPaired = positions[name]
			delete(positions, name)
		}
		if isPaired {
			before[i], after[j] = withDocuments(item, after[j])
		}
	}
	return before, after
}

var comment = regexp.MustCompile(`(?m)(^|\s)#.*`)

// asDocuments returns the texts themselves unless their structure shows every difference but that of layout.
func asDocuments(before, after string) (any, any) {
	language, was, now := "JSON", parseJSON(before), parseJSON(after)
	if (was == nil) != (now == nil) {
		// Broken JSON, as with a comma too many, is often the same YAML.
		return before, after
	}
	if was == nil {
		language, was, now = "YAML", parseYAML(before), parseYAML(after)
		hasSameComments := slices.Equal(comment.FindAllString(before, -1), comment.FindAllString(after, -1))
		if was == nil || now == nil || !hasSameComments {
			return before, after
		}
	}
	remark := language + " in a string"
	if slices.Equal(yamlLines(map[string]any{"": was}), yamlLines(map[string]any{"": now})) {
		return document{remark: remark}, document{remark: "the same " + language + ", in another layout or order"}
	}
	// An empty collection has no line to show.
	if isEmpty(was) || isEmpty(now) {
		return before, after
	}
	was, now = withDocuments(was, now)
	return document{remark, was}, document{remark, now}
}

func isEmpty(collection any) bool { return reflect.ValueOf(collection).Len() == 0 }

// parseJSON returns nil for anything but an object or an array.
func parseJSON(text string) (value any) {
	trimmed := strings.TrimSpace(text)
	isCollection := strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")
	if !isCollection || !json.Valid([]byte(text)) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || limit.CheckNesting(value) != nil {
		return nil
	}
	return value
}

// newValueWithoutComma stands for object.NewValue while YAML is parsed, since a comma ends a scalar in a flow mapping.
const newValueWithoutComma = "(sensitive\ue000 new value)"

// parseYAML returns nil for anything but one mapping or sequence of several lines. One line with a colon is prose.
func parseYAML(text string) any {
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		return nil
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, object.NewValue, newValueWithoutComma)))
	if decoder.Decode(&first) != nil || len(first.Content) != 1 {
		return nil
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) || first.Content[0].Kind == yaml.ScalarNode {
		return nil
	}
	value, isWhole := valueOf(first.Content[0])
	if !isWhole || limit.CheckNesting(value) != nil {
		return nil
	}
	return value
}

// valueOf refuses what a value would lose: anchors, tags, and keys that are repeated or no scalars.
func valueOf(node *yaml.Node) (value any, isWhole bool) {
	if node.Kind == yaml.AliasNode || node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 {
		return nil, false
	}
	if node.Kind == yaml.ScalarNode {
		node.Value = strings.ReplaceAll(node.Value, newValueWithoutComma, object.NewValue)
		return scalarOf(node), true
	}
	items := make([]any, len(node.Content))
	for i, child := range node.Content {
		if items[i], isWhole = valueOf(child); !isWhole {
			return nil, false
		}
	}
	if node.Kind == yaml.SequenceNode {
		return items, true
	}
	fields := map[string]any{}
	for i := 0; i < len(items); i += 2 {
		key := node.Content[i]
		if _, isRepeated := fields[key.Value]; isRepeated || key.Kind != yaml.ScalarNode {
			return nil, false
		}
		fields[key.Value] = items[i+1]
	}
	return fields, true
}

// scalarOf keeps the quotes of a scalar, or their absence, where a reader may take it for something else without them.
func scalarOf(node *yaml.Node) any {
	// What a variable such as ${PORT} becomes is a string only within quotes.
	isVariable := strings.HasPrefix(node.Value, "$")
	switch {
	case strings.Contains(node.Value, "\n"):
		return node.Value
	case node.Style != 0 && isVariable:
		return literal(strconv.Quote(node.Value))
	case node.Style == 0 && !isPlain(node.Value):
		return literal(node.Value)
	}
	return node.Value
}
