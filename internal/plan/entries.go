package plan

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// entries are a part of a rendered map.
type entries = map[string]string

// pathInKey returns the application's path in a key, which is "<path>[@<cluster>]: <object>".
func pathInKey(key string) string { return key[:strings.IndexAny(key+":", ":@")] }

func byPath(rendered entries) map[string]entries {
	grouped := map[string]entries{}
	for key, text := range rendered {
		if grouped[pathInKey(key)] == nil {
			grouped[pathInKey(key)] = entries{}
		}
		grouped[pathInKey(key)][key] = text
	}
	return grouped
}

func clusterInKey(key string) string {
	path, _, _ := strings.Cut(key, ": ")
	_, cluster, _ := strings.Cut(path, "@")
	return cluster
}

// parseEntry returns nil for a digest, and for an entry that is missing.
func parseEntry(text string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	if kubejson.Unmarshal([]byte(text), &obj.Object) != nil {
		return nil
	}
	return obj
}

// withoutNumber undoes renderedMap.freeKey.
func withoutNumber(key string) string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(key, ")"), "0123456789"), " (")
}

func haveSameKeys(a, b map[string]string) bool {
	return maps.EqualFunc(a, b, func(string, string) bool { return true })
}
