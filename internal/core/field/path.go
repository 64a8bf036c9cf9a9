// Package field addresses the fields of an object the way managedFields does:
// list items by their keys, so that an address survives an inserted sidecar.
package field

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Step is one element of a path in the FieldsV1 notation: f:name for a field,
// k:{"name":"web"} for a keyed item, v:"x" for an item of a set, i:0 for a position.
type Step string

// Name is the step to a map's field.
func Name(name string) Step { return Step("f:" + name) }

// Keyed is the step to the list item that has these fields.
func Keyed(keys map[string]any) Step { return Step("k:" + object.Canonical(keys)) }

// Index is the step to a position in a list.
func Index(index int) Step { return Step("i:" + strconv.Itoa(index)) }

// FieldName returns the name of the field that the step leads to, if it leads to one.
func (s Step) FieldName() (string, bool) { return strings.CutPrefix(string(s), "f:") }

// IsItem reports whether the step leads into a list.
func (s Step) IsItem() bool { return s[0] != 'f' }

// Keys returns the fields that select a keyed item, or nil for any other step.
func (s Step) Keys() map[string]any {
	if s[0] != 'k' {
		return nil
	}
	keys, _ := s.operand().(map[string]any)
	return keys
}

func (s Step) operand() any {
	var value any
	if err := kubejson.Unmarshal([]byte(s[2:]), &value); err != nil {
		return nil
	}
	return value
}

// Position returns the index of the item that the step selects, or -1.
func (s Step) Position(list []any) int {
	operand := s.operand()
	switch s[0] {
	case 'i':
		if index, _ := operand.(int64); int(index) < len(list) {
			return int(index)
		}
	case 'v':
		return slices.IndexFunc(list, func(item any) bool { return reflect.DeepEqual(item, operand) })
	case 'k':
		keys, _ := operand.(map[string]any)
		return bestMatch(list, keys)
	}
	return -1
}

// bestMatch finds a keyed item. A manifest may leave out a key that the server defaults, such as
// a port's protocol, so the match is the item that has most of the keys, and none with another value.
func bestMatch(list []any, keys map[string]any) int {
	best, mostKeys := -1, 0
	for i, item := range list {
		fields, _ := item.(map[string]any)
		matched := 0
		for name, want := range keys {
			got, isStated := fields[name]
			got = cmp.Or[any](got, "")
			isStatedBlank := isStated && want == ""
			if got == "" && !isStatedBlank && mayBeDefault(name, want) {
				continue
			}
			if !reflect.DeepEqual(got, want) {
				matched = 0
				break
			}
			matched++
		}
		if matched > mostKeys {
			best, mostKeys = i, matched
		}
	}
	return best
}

// mayBeDefault reports whether the server may have filled a blank key with value. Port 53 without a protocol is
// not port 53 of UDP.
func mayBeDefault(key string, value any) bool {
	return key != "protocol" || value != "UDP" && value != "SCTP"
}

// In returns the value that the step selects in parent.
func (s Step) In(parent any) (any, bool) {
	if name, isField := s.FieldName(); isField {
		fields, _ := parent.(map[string]any)
		value, found := fields[name]
		return value, found
	}
	list, _ := parent.([]any)
	if i := s.Position(list); i >= 0 {
		return list[i], true
	}
	return nil, false
}

// Path leads from the top of an object to one of its values.
type Path []Step

// Identity holds the fields that name an object. They are in no manager's set.
var Identity = []Path{Names("apiVersion"), Names("kind"), Names("metadata", "name"), Names("metadata", "namespace")}

// Names is the path through these fields.
func Names(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Name(name)
	}
	return path
}

// Child returns a new path that goes one step further.
func (p Path) Child(step Step) Path { return append(slices.Clip(p), step) }

// IsSameIn reports whether two objects have the same value at the path. A null counts as no value.
func (p Path) IsSameIn(a, b map[string]any) bool {
	inA, _ := p.Get(a)
	inB, _ := p.Get(b)
	return reflect.DeepEqual(inA, inB)
}

// Last returns the final step.
func (p Path) Last() Step { return p[len(p)-1] }

// Parent returns the path without its final step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// IsKey reports whether the path leads to a field by which its list item is known.
func (p Path) IsKey() bool {
	name, isField := p.Last().FieldName()
	return isField && len(p) > 1 && p.Parent().Last().Keys()[name] != nil
}

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

var plainName = regexp.MustCompile(`^[\w-]+$`)

// String gives the path as in .spec.containers[name=web].image.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		name, isField := step.FieldName()
		switch keys := step.Keys(); {
		case isField && plainName.MatchString(name):
			text.WriteString("." + name)
		case isField:
			text.WriteString("['" + name + "']")
		case keys != nil:
			var pairs []string
			for _, key := range slices.Sorted(maps.Keys(keys)) {
				pairs = append(pairs, key+"="+strings.Trim(object.Canonical(keys[key]), `"`))
			}
			text.WriteString("[" + strings.Join(pairs, ",") + "]")
		default:
			text.WriteString("[" + strings.Trim(string(step[2:]), `"`) + "]")
		}
	}
	return text.String()
}
