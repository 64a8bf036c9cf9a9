package object

import (
	"encoding/json"
	"testing"
)

func TestMergeValues(t *testing.T) {
	for name, c := range map[string]struct{ layers, want string }{
		"no layers":              {`[]`, `{}`},
		"the last layer wins":    {`[{"a":1,"b":1},null,{"a":2}]`, `{"a":2,"b":1}`},
		"maps merge":             {`[{"a":{"b":{"c":1}}},{"a":{"b":{"d":2}}},{"a":{}}]`, `{"a":{"b":{"c":1,"d":2}}}`},
		"a list is replaced":     {`[{"a":[1,2]},{"a":[3]}]`, `{"a":[3]}`},
		"a null is kept":         {`[{"a":{"b":1}},{"a":null}]`, `{"a":null}`},
		"a map replaces a value": {`[{"a":{"b":1}},{"a":1},{"a":{"c":2}}]`, `{"a":{"c":2}}`},
	} {
		t.Run(name, func(t *testing.T) {
			var layers []map[string]any
			if err := json.Unmarshal([]byte(c.layers), &layers); err != nil {
				t.Fatal(err)
			}
			if got := Canonical(MergeValues(layers...)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if got := Canonical(layers); got != c.layers {
				t.Errorf("the layers have become %s", got)
			}
		})
	}
}
