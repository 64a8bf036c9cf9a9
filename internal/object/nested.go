package object

// Map returns the map that the names lead to, itself and not a copy, or nil.
func Map(fields map[string]any, names ...string) map[string]any {
	for _, name := range names {
		fields, _ = fields[name].(map[string]any)
	}
	return fields
}

// Maps returns the maps among the items of a list, themselves and not copies.
func Maps(list any) []map[string]any {
	items, _ := list.([]any)
	var maps []map[string]any
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			maps = append(maps, fields)
		}
	}
	return maps
}
