package intercept

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
)

// namingFields tell a list's elements apart. The first that is a scalar counts.
var namingFields = []string{"name", "username", "user", "id", "key"}

// SplicedRange turns what a range goes over into an iterator, which notes the
// current item. Unlike actions added to the body, an iterator sees a break too, and needs no
// variable for a map's key. What is empty or no collection is left to the engine.
func (c *site) SplicedRange(variables int, collection any) any {
	all := reflect.ValueOf(collection)
	isMap := all.Kind() == reflect.Map && all.Type().Key().Kind() == reflect.String
	isCollection := isMap || all.Kind() == reflect.Slice
	if !isCollection || all.Len() == 0 {
		return collection
	}
	// The types stay exact, as the engine's messages name them.
	yielded := []reflect.Type{reflect.TypeFor[int](), all.Type().Elem()}
	if isMap {
		yielded[0] = all.Type().Key()
	}
	first := 1
	if variables == 2 {
		first = 0
	}
	yield := reflect.FuncOf(yielded[first:], []reflect.Type{reflect.TypeFor[bool]()}, false)
	iterator := reflect.FuncOf([]reflect.Type{yield}, nil, false)
	return reflect.MakeFunc(iterator, func(in []reflect.Value) []reflect.Value {
		s := c.session
		depth := len(s.frames) - 1
		outer := s.current().items
		// The engine breaks by a panic.
		defer func() { s.frames[depth].items = outer }()
		for _, entry := range entriesOf(all) {
			item := entry[1]
			if isMap {
				item = entry[0]
			}
			s.frames[depth].items = outer
			if name, found := nameOf(item); found {
				s.frames[depth].items = append(outer, name)
			}
			goesOn := in[0].Call(entry[first:])[0].Bool()
			if !goesOn {
				break
			}
		}
		return nil
	}).Interface()
}

// entriesOf returns keys or indexes with their elements, in the engine's order.
func entriesOf(all reflect.Value) [][2]reflect.Value {
	entries := make([][2]reflect.Value, 0, all.Len())
	for key, element := range all.Seq2() {
		entries = append(entries, [2]reflect.Value{key, element})
	}
	if all.Kind() == reflect.Map {
		slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return cmp.Compare(a[0].String(), b[0].String()) })
	}
	return entries
}

// nameOf leaves an item's other fields out, so that editing them keeps its values.
func nameOf(item reflect.Value) (string, bool) {
	if item.Kind() == reflect.Interface {
		item = item.Elem()
	}
	if item.Kind() != reflect.Map || item.Type().Key() != reflect.TypeFor[string]() {
		return scalarText(item)
	}
	for _, field := range namingFields {
		if name, found := scalarText(item.MapIndex(reflect.ValueOf(field))); found {
			return name, true
		}
	}
	return "", false
}

func scalarText(value reflect.Value) (string, bool) {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	switch {
	case value.Kind() == reflect.String:
		return value.String(), true
	case value.CanFloat():
		// A number is a float from a file, but an integer from a parameter.
		return strconv.FormatFloat(value.Float(), 'f', -1, 64), true
	case value.CanInt(), value.CanUint(), value.Kind() == reflect.Bool:
		return fmt.Sprint(value), true
	}
	return "", false
}
