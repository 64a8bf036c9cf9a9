package intercept

import (
	"maps"
	"slices"
)

// Keys sorts within each mapping, which is one of the orders that Sprig may give.
func (*site) Keys(mappings ...map[string]any) []string {
	keys := []string{}
	for _, mapping := range mappings {
		keys = append(keys, slices.Sorted(maps.Keys(mapping))...)
	}
	return keys
}

// Values are in the order of their keys.
func (c *site) Values(mapping map[string]any) []any {
	values := []any{}
	for _, key := range c.Keys(mapping) {
		values = append(values, mapping[key])
	}
	return values
}
