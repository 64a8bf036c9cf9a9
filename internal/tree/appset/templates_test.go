package appset

import (
	"strings"
	"testing"
)

const oneRow = `{list: {elements: [{a: x, m: {c: 3, a: 1, b: 2}}]}}`

func TestGoTemplates(t *testing.T) {
	for text, want := range map[string]string{
		`{{ .a | upper | quote }}`:                                  `"X"`,
		`{{ normalize "-Feature/A_b.c-." }}`:                        "feature-a-b.c",
		`{{ repeat 300 "a" | normalize | len }}`:                    "253",
		`{{ slugify "Feat/A_b.c" }}`:                                "feat-a-b-c",
		`{{ repeat 20 "abc-" | slugify | len }}`:                    "47",
		`{{ slugify 9 "one-two-three" }}`:                           "one-two",
		`{{ slugify 7 "one-two-three" }}`:                           "one-two",
		`{{ slugify 2 "one-two-three" }}`:                           "on",
		`{{ slugify 9 false "one-two-three" }}`:                     "one-two-t",
		`{{ slugify 99 false "one" }}`:                              "one",
		`{{ toYaml .m }}`:                                           "a: 1\nb: 2\nc: 3",
		`{{ (fromYaml "k: v").k }}`:                                 "v",
		`{{ fromYamlArray "[p, q]" | last }}`:                       "q",
		`{{ keys .m }} {{ values .m }}`:                             "[a b c] [1 2 3]",
		`{{ kindOf .m.a }}`:                                         "float64",
		`{{ dig "z" "default" . }}`:                                 "default",
		`{{ merge (dict "a" 0 "z" 9) .m | toJson }}`:                `{"a":1,"b":2,"c":3,"z":9}`,
		`{{ date "2006-01-02 15 MST" 0 }}`:                          "1970-01-01 00 UTC",
		`{{ toDate "2006-01-02" "1970-01-02" | unixEpoch }}`:        "86400",
		`{{ if false }}{{ now }}{{ end }}{{ durationRound "25h" }}`: "1d",
	} {
		t.Run(text, func(t *testing.T) { rowsCase{generator: oneRow, print: text, want: []string{want}}.check(t, world{}) })
	}
}

func TestGoTemplateErrors(t *testing.T) {
	const unrepeatable = "another result each time"
	for text, want := range map[string]string{
		`{{ .m.z }}`: `generators[0] (elements[0]): template.spec.row: missing key "z" at <.m.z>`, "\n\n{{ .z }}": "on line 3", `{{ .a.b }}`: `missing key "b"`,
		`{{ a }}`: "starts with a dot", `{{ .a `: "unclosed action", `{{ fail "no way" }}`: "no way", `{{ div 1 0 }}`: "divide by zero",
		`{{ env "HOME" }}`: `"env" not defined`, `{{ expandenv "" }}`: "not defined", `{{ getHostByName "" }}`: "not defined",
		`{{ slugify "a" "b" }}`: "optional length", `{{ slugify -1 false "b" }}`: "optional length", `{{ fromYaml "[" }}`: "fromYaml",
		`{{ set . "self" . }}`: "contain itself", `{{ merge . (dict "self" (list .)) }}`: "contain itself", `{{ mustMerge . (dict "self" (list .)) }}`: "contain itself",
		`{{ now }}`: unrepeatable, `{{ uuidv4 }}`: unrepeatable, `{{ randAlpha 3 }}`: unrepeatable, `{{ randInt 1 9 }}`: unrepeatable,
		`{{ genCA "a" 1 }}`: unrepeatable, `{{ shuffle "ab" }}`: unrepeatable, `{{ htpasswd "a" "b" }}`: unrepeatable, `{{ ago 0 }}`: unrepeatable,
		`{{ date "2006" "no time" }}`: unrepeatable, `{{ toDate "2006" "2020" | durationRound }}`: unrepeatable,
	} {
		t.Run(text, func(t *testing.T) {
			rowsCase{generator: oneRow, print: text, wantError: []string{want}}.check(t, world{})
		})
	}
}

func TestLegacyTemplates(t *testing.T) {
	const row = `{list: {elementsYaml: '[{a: x, b: "{{a}}", count: 1}]'}}`
	checkRows(t, world{}, []rowsCase{
		{name: "spaces", legacy: true, generator: row, print: "{{a}}-{{  a }}", want: []string{"x-x"}},
		{name: "unknown and not a string", legacy: true, generator: row, print: "{{ .Values.z }} {{count}} {{}}", want: []string{"{{ .Values.z }} {{count}} {{}}"}},
		{name: "one pass", legacy: true, generator: row, print: "{{b}}", want: []string{"{{a}}"}},
		{name: "no placeholder", legacy: true, generator: row, print: "{{a", want: []string{"{{a"}},
		{name: "unclosed", legacy: true, generator: row, print: "{{a}} {{a", wantError: []string{"template.spec.row: a {{ is never closed"}},
	})
}

func TestDoubtfulOutputWarnsOnce(t *testing.T) {
	const rows = `{list: {elements: [{id: 123456789012}, {id: 123456789012}]}}`
	for _, c := range []struct{ print, want, warning string }{
		{"{{ .z }}", "<no value>", `generators[0] (elements[0]): template.spec.row prints "<no value>"`},
		{"{{ .id }}", "1.23456789012e+11", "prints a large number"},
		{"{{ int64 .id }} 1e+06", "123456789012 1e+06", ""},
	} {
		warnings := rowsCase{generator: rows, lenient: true, print: c.print, want: []string{c.want, c.want}}.check(t, world{}).Warnings
		if len(warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(warnings, ""), c.warning) {
			t.Errorf("%s warns %q, want %q", c.print, warnings, c.warning)
		}
	}
}
