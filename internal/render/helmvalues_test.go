package render_test

import (
	"encoding/json"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestHelmValues(t *testing.T) {
	set := func(parameters ...spec.HelmParameter) spec.Source { return helm(spec.Helm{Parameters: parameters}) }
	run(t, map[string]example{
		"precedence": {
			files: valuesChart.with(files{
				"app/values.yaml": "{a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1}",
				"app/v.yaml":      "{b: 2, c: 2, d: 2, e: 2, f: 2, g: 2}",
				"app/text":        "7,x",
			}),
			source: helm(spec.Helm{
				ValueFiles:  []string{"v.yaml"},
				Values:      "{c: 3, d: 3, e: 3, f: 3, g: 3}",
				ValueLayers: []string{"d: 0", "{d: 4, e: 4, f: 4, g: 4}"},
				Parameters: []spec.HelmParameter{
					{Name: "f", Value: "6", ForceString: true}, {Name: "g", Value: "6", ForceString: true},
					{Name: "e", Value: "5"}, {Name: "f", Value: "5"},
				},
				FileParameters: []spec.HelmFileParameter{{Name: "g", Path: "text"}},
			}),
			fields: data(`{"a":1,"b":2,"c":3,"d":4,"e":5,"f":"6","g":"7,x"}`),
		},
		"valuesObject replaces values": {
			files: valuesChart, source: helm(spec.Helm{Values: "a: 1", ValuesObject: json.RawMessage(`{"b": "\/"}`)}), fields: data(`{"b":"/"}`),
		},
		"mappings merge, lists do not, null removes": {
			files:  valuesChart.with(files{"app/values.yaml": "{gone: 1, m: {a: 1}}"}),
			source: helm(spec.Helm{ValueLayers: []string{"{m: {b: 2}, l: [1, 2]}", "{m: {c: 3}, l: [3]}\n---\ngone: null"}}),
			fields: data(`{"l":[3],"m":{"a":1,"b":2,"c":3}}`),
		},
		// Applications often list the chart's own values.yaml. Helm 3.19 drops such a key; Argo CD's Helm 4 does not.
		"a null over a null default stays": {
			files:  valuesChart.with(files{"app/values.yaml": "m: {a: null, b: 1}"}),
			source: helm(spec.Helm{ValueFiles: []string{"values.yaml"}}),
			fields: data(`{"m":{"a":null,"b":1}}`),
		},
		"numbers are floats": {files: chart(`{{ kindOf .Values.a }}`), source: helm(spec.Helm{Values: "a: 1"}), fields: data(`"float64"`)},
		"--set typing": {
			files:  valuesChart,
			source: set(spec.HelmParameter{Name: "a[0]", Value: "true"}, spec.HelmParameter{Name: `b\.c.d`, Value: "010"}),
			fields: data(`{"a":[true],"b.c":{"d":"010"}}`),
		},
		"commas": {
			files:  valuesChart,
			source: set(spec.HelmParameter{Name: "a", Value: "x,y=z"}, spec.HelmParameter{Name: "b", Value: `x\,y`}, spec.HelmParameter{Name: "c", Value: "{x,y}"}),
			fields: data(`{"a":"x,y=z","b":"x,y","c":["x","y"]}`),
		},
		"the last duplicate wins": {
			files: valuesChart, fields: data(`{"a":2}`),
			source: set(spec.HelmParameter{Name: "a", Value: "{malformed"}, spec.HelmParameter{Name: "a", Value: "2"}),
		},
		"a malformed parameter": {files: valuesChart, source: set(spec.HelmParameter{Name: "a", Value: "{x}" + marker + "}"}), err: "parameter a cannot be set"},
		"invalid inline values": {files: valuesChart, source: helm(spec.Helm{ValueLayers: []string{"", "a: 1\nb: c: " + marker}}), err: "helm.values[1]:2: invalid YAML"},
		"values of no mapping":  {files: valuesChart, source: helm(spec.Helm{Values: marker}), err: "helm.values:1: the values are not a mapping"},
		"invalid chart values":  {files: valuesChart.with(files{"app/values.yaml": "a: *" + marker}), err: "app/values.yaml:1: invalid YAML"},
	})
}

func TestHelmValueFiles(t *testing.T) {
	repo := valuesChart.with(files{
		"app/envs/a.yaml": "last: a", "app/envs/deep/c.yaml": "last: c", "app/envs/z.yaml": "last: z", "common/s.yaml": "last: s",
	})
	from := func(names ...string) spec.Source { return helm(spec.Helm{ValueFiles: names}) }
	optional := func(names ...string) spec.Source {
		return helm(spec.Helm{ValueFiles: names, IgnoreMissingValueFiles: true})
	}
	last := func(name string) map[string]string { return data(`{"last":"` + name + `"}`) }
	for name, e := range map[string]example{
		"from the chart":               {source: from("../common/s.yaml"), fields: last("s")},
		"from the root":                {source: from("/common/s.yaml"), fields: last("s")},
		"out of the repository":        {source: optional("../../s.yaml"), err: "leads out of the repository"},
		"a repeated file stays first":  {source: from("envs/a.yaml", "envs/z.yaml", "./envs/a.yaml"), fields: last("z")},
		"a glob":                       {source: from("envs/*.yaml"), fields: last("z")},
		"a deep glob":                  {source: from("envs/**/*.yaml"), fields: last("c")},
		"listed before a glob":         {source: from("envs/z.yaml", "envs/?.yaml"), fields: last("a")},
		"listed after a glob":          {source: from("envs/[az].yaml", "envs/a.yaml"), fields: last("a")},
		"a glob without a match":       {source: from("none/*.yaml"), err: "no value file matches none/*.yaml"},
		"a malformed glob":             {source: optional("envs/[a"), err: "not a valid glob"},
		"a missing file":               {source: from("envs/b.yaml"), err: "app/envs/b.yaml does not exist; app/envs holds a.yaml, deep/, z.yaml"},
		"optional files and globs":     {source: optional("envs/a.yaml", "b.yaml", "none/*"), fields: last("a")},
		"a URL is never optional":      {source: optional("https://u:" + marker + "@values.invalid/v.yaml?t=" + marker), err: "a file by URL is not supported here"},
		"a file parameter is required": {source: helm(spec.Helm{IgnoreMissingValueFiles: true, FileParameters: []spec.HelmFileParameter{{Name: "a", Path: "b"}}}), err: "app/b does not exist"},
	} {
		e.files = repo
		t.Run(name, e.check)
	}
}
