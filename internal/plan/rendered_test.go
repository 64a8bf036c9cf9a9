package plan

import (
	"strings"
	"testing"
)

func TestTwoObjectsOfOneKeyAreBothShown(t *testing.T) {
	_, rendering := shop(configMap("one", "first"), configMap("one", "second"))
	shown, err := Show(rendering.Tree, Display{})
	if err != nil {
		t.Fatal(err)
	}
	for key, value := range map[string]string{"shop: ConfigMap web/one": "first", "shop: ConfigMap web/one (2)": "second"} {
		if !strings.Contains(shown[key], value) {
			t.Errorf("%q lacks %q in %q", key, value, shown)
		}
	}
}
