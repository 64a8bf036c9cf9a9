package appset

import "testing"

func TestPluginGenerator(t *testing.T) {
	const generator = "{plugin: {configMapRef: {name: cm}, input: {parameters: {k: v}}, values: {x: z}}}"
	for _, c := range []rowsCase{
		{name: "rows", generator: generator, want: []string{
			`{"a":{"b":[1]},"generator":{"input":{"parameters":{"k":"v"}}},"values":{"x":"z"}}`,
			`{"asked":"cm set {\"k\":\"v\"}","generator":{"input":{"parameters":{"k":"v"}}},"values":{"x":"z"}}`,
		}},
		{
			name: "flat rows", generator: generator, legacy: true,
			print: "{{a.b.0}} {{generator.input.parameters.k}} {{values.x}}", want: []string{"1 v z", "{{a.b.0}} v z"},
		},
		{
			name: "in a matrix", print: "{{ .generator.input.parameters.k }}", want: []string{"eu", "eu"},
			generator: "{matrix: {generators: [{list: {elements: [{at: eu}]}}, " +
				"{plugin: {configMapRef: {name: cm}, input: {parameters: {k: '{{ .at }}'}}}}]}}",
		},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(t, world{}) })
	}
}

func TestParsePluginRows(t *testing.T) {
	for text, want := range map[string]string{
		`{"output": {"parameters": [{"a": 1}]}}`: `[{"a":1}]`,
		`{"output": {"parameters": null}}`:       "[]",
		"- a: 1":                                 `[{"a":1}]`,
		// None of these may pass for an empty list.
		`{"output": {}}`: "", `{"error": "down"}`: "", "": "", "[1]": "",
	} {
		if got, err := ParsePluginRows("rows", []byte(text)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}
