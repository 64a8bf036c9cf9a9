package ignore

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	value, err := object.Document{Text: []byte(text)}.Value()
	if err != nil {
		t.Fatal(err)
	}
	return value.(map[string]any)
}

func TestPreserve(t *testing.T) {
	pointer := func(pointers ...string) Rules { return Rules{{JSONPointers: pointers}} }
	jq := func(expressions ...string) Rules { return Rules{{JQPathExpressions: expressions}} }
	for name, c := range map[string]struct {
		rules              Rules
		target, from, want string
	}{
		"a value":                              {pointer("/a"), "{a: 1, b: 1}", "{a: 2, b: 2}", "{a: 2, b: 1}"},
		"an absence":                           {pointer("/a"), "{a: 1}", "{}", "{}"},
		"missing parents":                      {pointer("/a/b"), "{}", "{a: {b: 2, c: 2}}", "{a: {b: 2}}"},
		"escapes":                              {pointer("/a~1b~0"), "{a/b~: 1}", "{a/b~: 2}", "{a/b~: 2}"},
		"an item that has moved":               {jq(".l[].v"), "{l: [{name: new, v: 1}, {name: a, v: 1}]}", "{l: [{name: a, v: 2}]}", "{l: [{name: new, v: 1}, {name: a, v: 2}]}"},
		"an item that has left":                {jq(".l[].v"), "{l: [{name: a, v: 1}]}", "{l: [{name: old, v: 2}, {name: a, v: 2}]}", "{l: [{name: a, v: 2}]}"},
		"an injected item":                     {jq(`.l[] | select(.name == "x")`), "{l: [{name: a}]}", "{l: [{name: x}, {name: a}]}", "{l: [{name: x}, {name: a}]}"},
		"items without names":                  {jq(".l[] | select(. > 5)"), "{l: [1, 7, 2]}", "{l: [9, 1, 8]}", "{l: [9, 1, 8, 2]}"},
		"a shape that is not here":             {jq(".a[].b"), "{a: 1}", "{a: 2}", "{a: 1}"},
		"several expressions":                  {jq(".a, .b"), "{a: 1, b: 1}", "{a: 2, b: 2}", "{a: 2, b: 2}"},
		"a pointer into a list":                {pointer("/l/1/v"), "{l: [{v: 1}, {v: 1}]}", "{l: [{v: 2}, {v: 2}]}", "{l: [{v: 1}, {v: 2}]}"},
		"a pointer past the end":               {pointer("/l/5", "/l/x", "/no/such/field"), "{l: [1]}", "{l: [2]}", "{l: [1]}"},
		"the last item":                        {jq(".l[-1].v"), "{l: [{v: 1}, {v: 1}]}", "{l: [{v: 2}, {v: 2}]}", "{l: [{v: 1}, {v: 2}]}"},
		"a list that becomes empty":            {jq(".l[]"), "{l: [1]}", "{}", "{}"},
		"the whole object":                     {jq("."), "{a: 1}", "{a: 2}", "{a: 1}"},
		"a comment":                            {jq(".a # why"), "{a: 1}", "{a: 2}", "{a: 2}"},
		"an unnamed item that has moved":       {jq(".l[].v"), "{l: [{h: new, v: 0}, {h: a, v: 1}, {h: b, v: 1}]}", "{l: [{h: a, v: 7}, {h: b, v: 3}]}", "{l: [{h: new, v: 0}, {h: a, v: 7}, {h: b, v: 3}]}"},
		"an unnamed item that has left":        {jq(".l[].v"), "{l: [{h: b, v: 1}]}", "{l: [{h: a, v: 7}, {h: b, v: 3}]}", "{l: [{h: b, v: 3}]}"},
		"an unnamed item is replaced":          {jq(".l[].v"), "{l: [{h: a, p: 1, v: 1}, {h: c, p: 1, v: 1}]}", "{l: [{h: a, p: 1, v: 7}, {h: b, p: 1, v: 3}]}", "{l: [{h: a, p: 1, v: 7}, {h: c, p: 1, v: 1}]}"},
		"unnamed items are edited and swapped": {jq(".l[].v"), "{l: [{h: b, p: 2}, {h: a, p: 2}]}", "{l: [{h: a, p: 1, v: 7}, {h: b, p: 1, v: 3}]}", "{l: [{h: b, p: 2, v: 3}, {h: a, p: 2, v: 7}]}"},
		"unnamed items with defaults":          {jq(".l[].v"), "{l: [{h: a, p: 2}, {h: b, p: 1}, {h: a, p: 1}]}", "{l: [{h: a, p: 1, d: x, v: 1}, {h: a, p: 2, d: x, v: 2}, {h: b, p: 1, d: x, v: 3}]}", "{l: [{h: a, p: 2, v: 2}, {h: b, p: 1, v: 3}, {h: a, p: 1, v: 1}]}"},
		"the only item is edited":              {jq(".l[].v"), "{l: [{h: b, v: 1}]}", "{l: [{h: a, v: 2}]}", "{l: [{h: b, v: 2}]}"},
		"items of one name":                    {jq(".l[].v"), "{l: [{name: x, h: b}, {name: x, h: a}]}", "{l: [{name: x, h: a, v: 1}, {name: x, h: b, v: 2}]}", "{l: [{name: x, h: b, v: 2}, {name: x, h: a, v: 1}]}"},
		"nested unnamed items":                 {jq(".l[].r[].v"), "{l: [{m: x, r: [{h: a, v: 0}]}, {r: [{h: c, v: 0}, {h: a, v: 0}, {h: b, v: 0}]}]}", "{l: [{r: [{h: a, v: 7}, {h: b, v: 3}]}]}", "{l: [{m: x, r: [{h: a, v: 0}]}, {r: [{h: c, v: 0}, {h: a, v: 7}, {h: b, v: 3}]}]}"},
		"a pointer to a field that has moved":  {pointer("/l/0/v"), "{l: [{h: new, v: 0}, {h: a, v: 1}]}", "{l: [{h: a, v: 7}]}", "{l: [{h: new, v: 0}, {h: a, v: 7}]}"},
		"a pointer to an item that has moved":  {pointer("/l/1"), "{l: [{name: x}, {name: a}, {name: b}]}", "{l: [{name: a}, {name: b, v: 2}]}", "{l: [{name: x}, {name: a}, {name: b, v: 2}]}"},
		"a trusted manager":                    {Rules{{ManagedFieldsManagers: []string{"trusted"}}}, "{a: 1, b: 1}", "{a: 2, b: 2, c: 2}", "{a: 2, b: 1}"},
	} {
		t.Run(name, func(t *testing.T) {
			target := parse(t, c.target)
			managed := map[string][]field.Path{"trusted": {field.Names("a"), field.Names("c")}, "other": {field.Names("b")}}
			if err := c.rules.Preserve(target, parse(t, c.from), managed); err != nil {
				t.Fatal(err)
			}
			if got, want := object.Canonical(target), object.Canonical(parse(t, c.want)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestFor(t *testing.T) {
	id := object.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	for _, c := range []struct {
		rules Rules
		want  int
	}{
		{Rules{{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}}, 1},
		{Rules{{Group: "*", Kind: "Dep*"}}, 1},
		{Rules{{Kind: "Deployment"}}, 0},
		{Rules{{Group: "apps", Kind: "*", Name: "w*"}}, 0},
		{Rules{{Group: "apps", Kind: "*", Namespace: "other"}}, 0},
	} {
		if got := len(c.rules.For(id)); got != c.want {
			t.Errorf("%+v: %d rules match, want %d", c.rules, got, c.want)
		}
	}
}

func TestStringDataIsIgnoredWhereItIsApplied(t *testing.T) {
	rules := Rules{{Kind: "*", JSONPointers: []string{"/stringData/a", "/type"}, JQPathExpressions: []string{".stringData.b"}}}
	for kind, want := range map[string]string{"Secret": "[/data/a /type] [.data.b]", "Widget": "[/stringData/a /type] [.stringData.b]"} {
		rule := rules.For(object.ID{Kind: kind})[0]
		if got := fmt.Sprint(rule.JSONPointers, rule.JQPathExpressions); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
	if rules[0].JSONPointers[0] != "/stringData/a" {
		t.Error("For has changed its rules")
	}
}

func TestValidate(t *testing.T) {
	for name, c := range map[string]struct{ pointer, expression, want string }{
		"valid":               {"/spec/replicas", ".spec.containers[] | select(.name == \"a\")", "<nil>"},
		"no slash":            {"spec", ".a", `"spec" must start with a slash`},
		"a syntax error":      {"/a", ".a[", `".a[" is invalid`},
		"a stray parenthesis": {"/a", ".a) | (.b", "is invalid"},
		"an unknown function": {"/a", "nothing(.a)", "is invalid"},
	} {
		rules := Rules{{JSONPointers: []string{c.pointer}, JQPathExpressions: []string{c.expression}}}
		if got := fmt.Sprint(rules.Validate()); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
