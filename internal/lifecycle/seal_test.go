package lifecycle

import "testing"

func TestWhichMaskedValuesAFirstApplyShips(t *testing.T) {
	of := func(shown, masked string) sealable {
		return sealable{rendered: map[string]string{"key": shown}, masked: []any{masked}}
	}
	const refused = "has changed since the plan"
	for name, c := range map[string]struct {
		plans []sealable
		want  string
	}{
		"the reviewed ones":           {[]sealable{of("a", "new")}, ""},
		"others":                      {[]sealable{of("a", "old")}, refused},
		"those of the latest plan":    {[]sealable{of("a", "old"), of("a", "new")}, ""},
		"a plan from another machine": {nil, ""},
		"a seal of another plan":      {[]sealable{of("b", "old")}, ""},
		"a plan that knew no objects": {[]sealable{of("a", "old"), {}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, planned := range c.plans {
				(&seals{dir: dir}).note("c/shop", planned)
			}
			for range 2 {
				applying := &seals{dir: dir}
				applying.note("c/shop", of("a", "new"))
				checkError(t, applying.check("c/shop", of("a", "new")), c.want)
			}
		})
	}
}
