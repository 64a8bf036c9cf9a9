package appset

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestList(t *testing.T) {
	checkRows(t, world{}, []rowsCase{
		{name: "elements as given, then elementsYaml", generator: `{list: {elements: [{a: {b: [1, true]}}], elementsYaml: "- c: d"}}`,
			want: []string{`{"a":{"b":[1,true]}}`, `{"c":"d"}`}},
		{name: "no elements", generator: `{list: {elements: []}}`},
		{name: "legacy values", legacy: true, generator: `{list: {elements: [{a: b, values: {k: v}}]}}`, print: "{{a}} {{values.k}}", want: []string{"b v"}},
		{name: "legacy number", legacy: true, generator: `{list: {elements: [{a: b}, {a: 1}]}}`, wantError: []string{`generators[0].list.elements[1]: "a" is not a string`}},
		{name: "legacy number in values", legacy: true, generator: `{list: {elements: [{values: {k: 1}}]}}`, wantError: []string{`"values.k" is not a string`}},
		{name: "legacy values that are no map", legacy: true, generator: `{list: {elements: [{values: v}]}}`, wantError: []string{"values is not a map"}},
		{name: "elementsYaml is no list", generator: `{list: {elementsYaml: "a: b"}}`, wantError: []string{"generators[0].list.elementsYaml: not a list of maps"}},
		{name: "elementsYaml is no YAML", generator: `{list: {elementsYaml: "- ["}}`, wantError: []string{"generators[0].list.elementsYaml:1: invalid YAML"}},
	})
}

var fleet = []Cluster{
	{Cluster: spec.Cluster{Name: "Prod_EU", Server: "https://eu", Project: "shop", Labels: map[string]string{"env": "prod"}, Annotations: map[string]string{"vpc": "v1"}}},
	{Cluster: spec.Cluster{Name: "in-cluster", Server: "https://home"}, Implicit: true},
	{Cluster: spec.Cluster{Name: "dev", Server: "https://dev", Labels: map[string]string{"env": "dev"}}},
}

func TestClusters(t *testing.T) {
	const name = "{{ .name }}"
	checkRows(t, world{clusters: fleet}, []rowsCase{
		{name: "parameters, by name", generator: `{clusters: {}}`, want: []string{
			`{"metadata":{"annotations":{"vpc":"v1"},"labels":{"env":"prod"}},"name":"Prod_EU","nameNormalized":"prod-eu","project":"shop","server":"https://eu"}`,
			`{"metadata":{"labels":{"env":"dev"}},"name":"dev","nameNormalized":"dev","project":"","server":"https://dev"}`,
			`{"name":"in-cluster","nameNormalized":"in-cluster","project":"","server":"https://home"}`,
		}},
		{name: "legacy", legacy: true, generator: `{clusters: {values: {v: "{{name}}"}}}`, print: "{{values.v}} {{metadata.labels.env}} {{metadata.annotations.vpc}}",
			want: []string{"Prod_EU prod v1", "dev dev {{metadata.annotations.vpc}}", "in-cluster {{metadata.labels.env}} {{metadata.annotations.vpc}}"}},
		{name: "matchLabels", generator: `{clusters: {selector: {matchLabels: {env: dev}}}}`, print: name, want: []string{"dev"}},
		{name: "any selector drops the implicit cluster", generator: `{clusters: {selector: {matchExpressions: [{key: env, operator: NotIn, values: [dev]}]}}}`,
			print: name, want: []string{"Prod_EU"}},
		{name: "a missing label indexes as empty", generator: `{clusters: {selector: {matchLabels: {env: dev}}}}`, print: `[{{ index .metadata.labels "x" }}]`, want: []string{"[]"}},
		{name: "flatList", generator: `{clusters: {flatList: true, values: {v: "{{ .server }}"}}}`, print: "{{ range .clusters }}{{ .values.v }} {{ end }}",
			want: []string{"https://eu https://dev https://home "}},
		{name: "flatList of none", generator: `{clusters: {flatList: true, selector: {matchLabels: {env: none}}}}`, want: []string{`{"clusters":[]}`}},
		{name: "a value names the cluster that fails it", generator: `{clusters: {values: {env: "{{ .metadata.labels.env }}"}}}`,
			wantError: []string{`generators[0].clusters (cluster in-cluster): values.env: missing key "metadata"`}},
	})
}

func TestValues(t *testing.T) {
	files := repository(map[string]string{"a.yaml": "{name: a, values: {own: x}}"})
	const git = "{git: {repoURL: r, files: [{path: a.yaml}]"
	checkRows(t, world{files: files}, []rowsCase{
		{name: "replace the row's", generator: git + `, values: {k: "{{ .name }}{{ .values.own }}"}}}`, print: "{{ toJson .values }}", want: []string{`{"k":"ax"}`}},
		{name: "none leave the row's", generator: git + `}}`, print: "{{ toJson .values }}", want: []string{`{"own":"x"}`}},
		{name: "do not see each other", generator: git + `, values: {a: one, b: "{{ .values.a }}"}}}`, wantError: []string{`values.b: missing key "a"`}},
		{name: "legacy", legacy: true, generator: git + `, values: {a: "{{name}}", b: "{{values.a}}"}}}`, print: "{{values.own}} {{values.a}} {{values.b}}", want: []string{"x a {{values.a}}"}},
	})
}

func TestSelector(t *testing.T) {
	list := func(selector string) string {
		return `{list: {elements: [{id: a, deep: {size: 2, tags: [x]}, url: "https://a b"}, {id: b, live: true}]}, selector: ` + selector + `}`
	}
	const id = "{{ .id }}"
	checkRows(t, world{clusters: fleet}, []rowsCase{
		{name: "flattened numbers and lists", generator: list(`{matchLabels: {deep.size: "2", deep.tags.0: x}}`), print: id, want: []string{"a"}},
		{name: "booleans", generator: list(`{matchLabels: {live: "true"}}`), print: id, want: []string{"b"}},
		{name: "any text", generator: list(`{matchExpressions: [{key: url, operator: In, values: ["https://a b"]}]}`), print: id, want: []string{"a"}},
		{name: "NotIn passes a missing key", generator: list(`{matchExpressions: [{key: live, operator: NotIn, values: ["true"]}]}`), print: id, want: []string{"a"}},
		{name: "Exists", generator: list(`{matchExpressions: [{key: live, operator: Exists}]}`), print: id, want: []string{"b"}},
		{name: "DoesNotExist", generator: list(`{matchExpressions: [{key: live, operator: DoesNotExist}]}`), print: id, want: []string{"a"}},
		{name: "an empty value needs the key", generator: list(`{matchLabels: {live: ""}}`)},
		{name: "after values", generator: `{clusters: {values: {v: "{{ .name }}"}}, selector: {matchLabels: {values.v: dev, metadata.labels.env: dev}}}`,
			print: "{{ .name }}", want: []string{"dev"}},
		{name: "at every level", print: "{{ .id }}{{ .m }}{{ .o }}", want: []string{"b2z"}, generator: `{matrix: {generators: [
			{matrix: {generators: [` + list(`{matchLabels: {id: b}}`) + `, {list: {elements: [{m: 1}, {m: 2}]}}]}, selector: {matchLabels: {m: "2"}}},
			{list: {elements: [{o: x}, {o: z}]}, selector: {matchLabels: {o: z}}}]}}`},
	})
}

func TestMatrix(t *testing.T) {
	matrix := func(first, second string) string { return "{matrix: {generators: [" + first + ", " + second + "]}}" }
	list := func(elements string) string { return "{list: {elements: [" + elements + "]}}" }
	files := repository(map[string]string{"dev/c.yaml": "size: 1", "prod/c.yaml": "size: 3"})
	checkRows(t, world{clusters: fleet, files: files}, []rowsCase{
		{name: "product", generator: matrix(list("{a: 1}, {a: 2}"), list("{b: 1}, {b: 2}")), print: "{{ .a }}{{ .b }}", want: []string{"11", "12", "21", "22"}},
		{name: "an empty side", generator: matrix(list("{a: 1}"), list(""))},
		{name: "first wins, deeply", generator: matrix(list(`{m: {a: "", l: [1]}}`), list("{m: {a: x, b: z, l: [2, 3]}}")), want: []string{`{"m":{"a":"","b":"z","l":[1]}}`}},
		{name: "values of both kinds merge", generator: matrix(list("{values: {a: 1}}"), "{clusters: {selector: {matchLabels: {env: dev}}, values: {a: x, b: z}}}"),
			print: "{{ toJson .values }}", want: []string{`{"a":1,"b":"z"}`}},
		{name: "second is templated", generator: matrix(list("{env: dev}, {env: prod}"), `{git: {repoURL: r, files: [{path: "{{ .env }}/c.yaml"}]}}`),
			print: "{{ .env }} {{ .size }}", want: []string{"dev 1", "prod 3"}},
		{name: "cluster selector is templated", generator: matrix(list("{env: prod}"), `{clusters: {selector: {matchLabels: {env: "{{ .env }}"}}}}`),
			print: "{{ .name }}", want: []string{"Prod_EU"}},
		{name: "row selector is literal", generator: matrix(list("{a: x}"), `{list: {elements: [{b: x}]}, selector: {matchLabels: {b: "{{ .a }}"}}}`)},
		{name: "elementsYaml from the first", generator: matrix(list("{apps: [{app: a}, {app: b}]}"), `{list: {elementsYaml: "{{ toJson .apps }}"}}`),
			print: "{{ .app }}", want: []string{"a", "b"}},
		{name: "values see the first row or their own", lenient: true, print: "{{ toJson .values }}", want: []string{`{"first":"x","own":"dev"}`},
			generator: matrix(list("{a: x}"), `{clusters: {selector: {matchLabels: {env: dev}}, values: {first: "{{ .a }}", own: "{{ .name }}"}}}`)},
		{name: "rows share nothing", generator: matrix(list("{m: {}}"), list("{b: p}, {b: q}")), print: `{{ set .m .b 1 | keys }}`, want: []string{"[p]", "[q]"}},
		{name: "a child's template is ignored", generator: matrix(list("{a: x}"), `{list: {elements: [{}], template: {spec: {row: "{{ .missing }}"}}}}`), want: []string{`{"a":"x"}`}},
		{name: "legacy equal values", legacy: true, generator: matrix(list("{a: x}"), list(`{a: x, b: "{{a}}!"}`)), print: "{{a}} {{b}}", want: []string{"x x!"}},
		{name: "legacy clash", legacy: true, generator: matrix(list("{a: x}"), list("{a: z}")), wantError: []string{`generators[0].matrix (elements[0], elements[0])`, `"a" different`}},
		{name: "error names child, field and row", generator: matrix(list("{env: dev}, {}, {e: 1}"), `{git: {repoURL: r, files: [{path: "{{ .env }}"}]}}`),
			wantError: []string{`generators[0].matrix.generators[1]: git.files[0].path: missing key "env"`, "(for elements[2])"}},
	})
}

func TestMerge(t *testing.T) {
	merge := func(keys string, lists ...string) string {
		text := "{merge: {mergeKeys: [" + keys + "], generators: ["
		for _, elements := range lists {
			text += "{list: {elements: [" + elements + "]}},"
		}
		return text + "]}}"
	}
	checkRows(t, world{clusters: fleet}, []rowsCase{
		{name: "left join, later wins, deeply", generator: merge("k", "{k: b, m: {p: 1, q: 1}}, {k: a}", "{k: b, m: {q: 2, r: 2}}, {k: c}", "{k: b, m: {r: 3}}"),
			want: []string{`{"k":"b","m":{"p":1,"q":2,"r":3}}`, `{"k":"a"}`}},
		{name: "all keys must agree", generator: merge("j, k", "{j: 1, k: 1}, {j: 1, k: 2}", "{j: 1, k: 2, v: x}"), want: []string{`{"j":1,"k":1}`, `{"j":1,"k":2,"v":"x"}`}},
		{name: "duplicate in the base", generator: merge("k", "{k: a}, {k: a}", ""), wantError: []string{"generators[0].merge.generators[0]: elements[0] and elements[1]"}},
		{name: "duplicate in an override", generator: merge("k", "{k: a}", "{k: b}, {k: b}"), wantError: []string{"generators[0].merge.generators[1]"}},
		{name: "dotted keys do not descend", generator: merge("m.k", "{m: {k: a}}, {m: {k: b}}", ""), wantError: []string{"dotted key"}},
		{name: "legacy dotted keys", legacy: true, generator: merge("values.k", "{values: {k: a}, v: x}, {values: {k: b}, v: x}", "{values: {k: b}, v: z}"), print: "{{v}}", want: []string{"x", "z"}},
		{name: "values of clusters", print: `{{ .values.a }}{{ .values.b }}{{ index .values "c" }}`, want: []string{"11", "12", "11"}, generator: `{merge: {mergeKeys: [server], generators: [
			{clusters: {values: {a: "1", b: "1"}}}, {clusters: {selector: {matchLabels: {env: dev}}, values: {b: "2"}}}]}}`},
	})
}
