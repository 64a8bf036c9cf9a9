package appset

import (
	"fmt"
	"testing"
)

func TestRollout(t *testing.T) {
	const (
		applications = `template: {metadata: {name: "{{name}}", labels: {"{{key}}": "{{value}}"}}}
			generators: [{list: {elements: [{name: a, key: env, value: dev}, {name: b, key: env, value: prod}, {name: c, key: env, value: prod},
			  {name: d, key: env, value: prod}, {name: e, key: other, value: x}]}}]
			strategy: `
		dev     = "matchExpressions: [{key: env, operator: In, values: [dev]}]"
		prod    = "matchExpressions: [{key: env, operator: In, values: [prod]}]"
		notProd = "matchExpressions: [{key: env, operator: NotIn, values: [prod]}]"
	)
	rolling := func(steps string) string { return "{type: RollingSync, rollingSync: {steps: [" + steps + "]}}" }
	for _, c := range []struct{ name, strategy, want string }{
		{"no strategy", "null", "<nil>"},
		{"steps without the type", "{rollingSync: {steps: [{}]}}", "<nil>"},
		{"no steps", rolling(""), "<nil>"},
		{"unlimited, and one unmatched", rolling("{" + dev + "}, {" + prod + "}"), "&{[{[a] 1} {[b c d] 3}] [e] []}"},
		{"a missing label passes NotIn", rolling("{" + notProd + "}, {maxUpdate: 2, " + prod + "}"), "&{[{[a e] 2} {[b c d] 2}] [] []}"},
		{"expressions are ANDed", rolling("{matchExpressions: [{key: env, operator: NotIn, values: [prod]}, {key: env, operator: In, values: [dev, prod]}]}"),
			"&{[{[a] 1}] [b c d e] []}"},
		{"the first match counts", rolling("{" + dev + "}, {}"),
			"&{[{[a] 1} {[b c d e] 4}] [] [application a matches steps 1 and 2 of the rolling sync, and goes in the first]}"},
		{"percentages round down, to 1 at least", rolling("{maxUpdate: 1%, " + notProd + "}, {maxUpdate: 99%, " + prod + "}"), "&{[{[a e] 1} {[b c d] 2}] [] []}"},
		{"zero halts", rolling("{maxUpdate: 0, " + notProd + "}, {maxUpdate: 0%, " + prod + "}"), "&{[{[a e] 0} {[b c d] 0}] [] []}"},
		{"an empty step does not halt", rolling("{maxUpdate: 0, matchExpressions: [{key: k, operator: In, values: [v]}]}, {}"), "&{[{[] 1} {[a b c d e] 5}] [] []}"},
		{"unmatched count toward step one", rolling("{maxUpdate: 50%, " + prod + "}"), "&{[{[b c d] 2}] [a e] []}"},
		{"and toward no other", rolling("{" + dev + "}, {maxUpdate: 50%, " + prod + "}"), "&{[{[a] 1} {[b c d] 1}] [e] []}"},
		{"a deletion order changes no step", "{type: RollingSync, deletionOrder: reverse, rollingSync: {steps: [{}]}}", "&{[{[a b c d e] 5}] [] []}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			set := parseSet(t, applications+c.strategy)
			result, err := Generate(t.Context(), set, world{})
			if got := fmt.Sprint(RolloutOf(set, result.Applications)); err != nil || got != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}
