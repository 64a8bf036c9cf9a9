package cluster

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// defaultedKeys are the keys that the server fills in, by the list whose items they tell apart.
var defaultedKeys = map[string]string{"ports": "protocol", "imagePullSecrets": "name"}

// spellKeys writes, in place, the keys of a built-in object's list items so that an apply stores what a create would.
// Server-side apply matches items by their keys as they are sent, and fills in blank keys only afterwards.
func spellKeys(fields map[string]any) {
	for name, value := range fields {
		if below, isMap := value.(map[string]any); isMap {
			spellKeys(below)
		}
		items := object.Maps(value)
		for _, item := range items {
			// An item with a null or empty key would not be found again, and each apply would add another.
			if key, isDefaulted := defaultedKeys[name]; isDefaulted && field.IsEmpty(item[key]) {
				delete(item, key)
			}
			spellKeys(item)
		}
		if name == "ports" {
			separateRepeats(items)
		}
	}
}

// blankProtocols are the other spellings of TCP. Each is a key of its own.
var blankProtocols = []any{"", nil}

// separateRepeats gets several host ports of one container port past server-side apply, which refuses a repeated
// key. The first item replaces all the live ones of that port, and the others are added after it.
func separateRepeats(ports []map[string]any) {
	seen := map[int64]int{}
	for _, port := range ports {
		number, isContainerPort := port["containerPort"].(int64)
		isTCP := port["protocol"] == nil || port["protocol"] == "TCP"
		if !isContainerPort || !isTCP {
			continue
		}
		if earlier := seen[number]; earlier > 0 && earlier <= len(blankProtocols) {
			port["protocol"] = blankProtocols[earlier-1]
		}
		seen[number]++
	}
}
