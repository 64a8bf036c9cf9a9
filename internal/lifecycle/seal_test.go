package lifecycle

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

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
				(&seals{dir: dir}).note(subject{id: shopID}, planned)
			}
			for range 2 {
				applying := &seals{dir: dir}
				applying.note(subject{id: shopID}, of("a", "new"))
				checkError(t, applying.check(subject{id: shopID}, of("a", "new")), c.want)
			}
		})
	}
}

func TestEachClusterHasItsOwnSeal(t *testing.T) {
	of := func(masked string) sealable { return sealable{masked: []any{masked}} }
	for name, homes := range map[string][2]record.Home{
		"identified":     {{Identity: "a"}, {Identity: "b"}},
		"not identified": {{Host: "a"}, {Host: "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			planOn := func(home record.Home, masked string) *seals {
				run := &seals{dir: dir}
				run.note(subject{id: shopID, home: home}, of(masked))
				return run
			}
			planOn(homes[0], "one")
			planOn(homes[1], "two")
			checkError(t, planOn(homes[0], "one").check(subject{id: shopID, home: homes[0]}, of("one")), "")
		})
	}
}
