package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestAMoveShowsOnlyTheHiddenValuesThatChange(t *testing.T) {
	for name, test := range map[string]struct{ wasShown, was, shown, real, want string }{
		"a plain change":         {`1`, `1`, `2`, `2`, `2`},
		"drift since the plan":   {`1`, `2`, `2`, `2`, `2`},
		"a password that stays":  {`(sensitive)`, `p`, `(generated)`, `p`, `(sensitive)`},
		"a new generated value":  {`(sensitive)`, `p`, `(generated)`, `q`, `(generated)`},
		"another password":       {`(sensitive)`, `p`, `(sensitive)`, `q`, `"(sensitive, new value)"`},
		"a sensitive number":     {`(sensitive)`, `1234`, `1`, `1234`, `(sensitive)`},
		"a masked public value":  {`(sensitive)/a`, `db/a`, `db/a`, `db/a`, `(sensitive)/a`},
		"after an inserted item": {`[{name: a, v: (sensitive)}]`, `[{name: a, v: p}]`, `[{name: b}, {name: a, v: (generated)}]`, `[{name: b}, {name: a, v: p}]`, `[{name: b}, {name: a, v: (sensitive)}]`},
	} {
		with := func(spec string) map[string]any { return sample.Object("{kind: A, spec: " + spec + "}").Object }
		before := sides{text: object.Printable(with(test.wasShown)), real: with(test.was)}
		after := sides{text: object.Printable(with(test.shown)), real: with(test.real)}
		if got, want := reconciled(before, after, nil), object.Printable(with(test.want)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
