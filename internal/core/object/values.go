package object

import "reflect"

// Table returns a value as a plain map if it is one by any name, such as a Helm library's Values. Else it is nil.
func Table(value any) map[string]any {
	plain := reflect.TypeFor[map[string]any]()
	if value == nil || !reflect.TypeOf(value).ConvertibleTo(plain) {
		return nil
	}
	return reflect.ValueOf(value).Convert(plain).Interface().(map[string]any)
}

// MergeValues merges layers of Helm values, weakest first. Maps merge key by key. Anything
// else replaces what was there, also a null, so that it can remove a chart's default.
// The layers are not changed. The result has maps of its own, and shares the layers' lists.
func MergeValues(layers ...map[string]any) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		mergeInto(merged, layer)
	}
	return merged
}

func mergeInto(merged, layer map[string]any) {
	for key, value := range layer {
		over, isMap := value.(map[string]any)
		if !isMap {
			merged[key] = value
			continue
		}
		under, wasMap := merged[key].(map[string]any)
		if !wasMap {
			under = map[string]any{}
			merged[key] = under
		}
		mergeInto(under, over)
	}
}
