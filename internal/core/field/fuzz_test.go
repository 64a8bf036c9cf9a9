package field

import (
	"testing"
	"unicode/utf8"
)

// What is set at a path is found there, and is gone once it is removed.
func FuzzPaths(f *testing.F) {
	for _, seed := range [][2]string{{"spec", "web"}, {"a.b/c", `"}`}, {"", "f:"}, {"\u00e9", "k:{}"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, name, key string) {
		if !utf8.ValidString(key) {
			return
		}
		root := map[string]any{name: []any{map[string]any{"name": key + "x"}, map[string]any{"name": key}}}
		at := Path{Name(name), Keyed(map[string]any{"name": key}), Name("value")}
		at.Set(root, "set")
		if got, _ := (Path{Name(name), Index(1), Name("value")}).Get(root); got != "set" {
			t.Errorf("%s is not set in %v", at, root)
		}
		at.Remove(root)
		if _, found := at.Get(root); found {
			t.Errorf("%s is still in %v", at, root)
		}
	})
}
