package render_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

// Each case renders a chart with two sets of users, and compares bob's password.
func TestAGeneratedValueFollowsItsItem(t *testing.T) {
	const (
		call    = "{{ randAlphaNum 20 }}"
		open    = "{{ range .Values.users }}"
		entry   = "\n  {{ . }}: "
		end     = "{{ end }}"
		both    = "[alice, bob]"
		one     = "[bob]"
		bothMap = "{alice: 1, bob: 1}"
		oneMap  = "{bob: 2}"
	)
	type change struct{ code, before, after string }
	changes := map[string]change{
		"a list":             {open + entry + call + end, both, one},
		"another order":      {open + entry + call + end, both, "[bob, carol, alice]"},
		"one variable":       {"{{ range $v := .Values.users }}\n  {{ $v }}: " + call + end, both, one},
		"two variables":      {"{{ range $i, $v := .Values.users }}\n  {{ $v }}: " + call + end, both, one},
		"an assignment":      {"{{ $v := 0 }}{{ range $v = .Values.users }}\n  {{ $v }}: " + call + end, both, one},
		"a pipeline":         {"{{- range(.Values.users)|sortAlpha -}}{{ `` }}" + entry + call + end, both, one},
		"a map":              {"{{ range $k, $v := .Values.users }}\n  {{ $k }}: " + call + end, bothMap, oneMap},
		"a map's values":     {open + "\n  {{ .who }}: " + call + end, "{a: {who: alice}, b: {who: bob}}", "{b: {who: bob, name: x}}"},
		"an include":         {open + entry + "{{ include `make` . }}" + end, both, one},
		"a template":         {open + entry + "{{ template `make` }}" + end, both, one},
		"a block":            {open + entry + "{{ block `b` . }}" + call + end + end, both, one},
		"a tpl":              {open + entry + "{{ tpl `" + call + "` $ }}" + end, both, one},
		"an outer range":     {open + entry + "{{ range list 1 2 }}" + call + end + end, both, one},
		"an inner range":     {"{{ range list 1 }}{{ range $.Values.users }}" + entry + call + end + end, both, one},
		"an inner else":      {open + entry + "{{ range list }}" + call + "{{ else }}" + call + end + end, both, one},
		"continue":           {open + entry + call + "{{ continue }}" + end, both, one},
		"after a break":      {open + "{{ $_ := uuidv4 }}{{ break }}" + end + "\n  bob: " + call, both, one},
		"after a range":      {open + "{{ $_ := uuidv4 }}" + end + "\n  bob: " + call, both, "[]"},
		"no name, one place": {open + "\n  {{ .who }}: " + call + end, "[{who: alice}, {who: bob}]", "[{who: carol}, {who: bob, a: 1}]"},
		"no scalar name":     {open + "\n  {{ .id }}: " + call + end, "[{id: alice}, {id: bob, name: [a]}]", "[{id: bob, name: [b]}]"},
	}
	for _, key := range []string{"name", "username", "user", "id", "key"} {
		changes["by "+key] = change{open + "\n  {{ ." + key + " }}: " + call + end,
			"[{" + key + ": alice}, {" + key + ": bob, role: a}]", "[{" + key + ": bob, role: b}]"}
	}
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			env := realEnvironment()
			password := func(users string) string {
				repo := chart(c.code).with(files{"app/values.yaml": "users: " + users, "app/templates/_a.tpl": "{{ define `make` }}" + call + end})
				return field(example{files: repo, env: env}.mustRender(t), "out data bob")
			}
			if before, after := password(c.before), password(c.after); before == "null" || before != after {
				t.Errorf("%s became %s", before, after)
			}
		})
	}
}

func TestAChecksumInARangeCoversTheValuesOfItsManifest(t *testing.T) {
	repo := chart(`{{ range list "a" }}{{ (include (print $.Template.BasePath "/secret.yaml") $ | fromYaml).data }}{{ end }}`).
		with(files{"app/templates/secret.yaml": configMap("secret") + "data: {{ uuidv4 }}"})
	checkIncludedValue(t, repo)
}

// A range is rewritten only if its body has a call, so one without is the reference.
func TestARewrittenRangeActsTheSame(t *testing.T) {
	for _, code := range []string{
		`{{ range $i, $v := list "a" nil 1.5 (list 1) }}@{{ $i }}={{ $v }}{{ typeOf . }} {{ end }}`,
		`{{ range $k, $v := dict "b" 1 "a" nil "B" 2 -}} @{{ $k }}={{ $v }} {{- end }}`,
		`{{ $m := dict "a" 1 "b" 2 }}{{ range $m }}@{{ $_ := unset $m "b" }}{{ . }}{{ end }}`,
		`{{ range $v := list }}@{{ else }}{{ $v }}{{ end }}{{ range .Values.no }}@{{ else }}none{{ end }}`,
		`{{ range 3 }}@{{ . }}{{ end }}{{ range keys (dict "a" 1) }}@{{ . }}{{ end }}`,
		`{{ range until 5 }}@{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}`,
		`{{ $k := 0 }}{{ $v := 0 }}{{ range $k, $v = list "}}" ")" }}@{{ end }}{{ $k }}{{ $v }}`,
		"{{ range\n.Release.Name\n}}@{{ end }}",
		"{{ range .Values.no.key }}@{{ end }}",
		"{{ range splitList `,` `a` }}@\n{{ .no }}{{ end }}",
	} {
		outcome := func(call string) string {
			result, err := example{files: chart("|-\n  x" + strings.ReplaceAll(code, "@", call))}.render(t)
			if err != nil {
				return err.Error()
			}
			return field(result, "out data")
		}
		same(t, code, outcome("{{ $_ := uuidv4 }}"), outcome("{{ $_ := 0 }}"))
	}
}

func TestDecodingKeepsAPlaceholder(t *testing.T) {
	shown := render.Environment{Generator: &vault{tag: "-1a2b3c4d"}}
	for _, base := range []string{"b64", "b32"} {
		decode := " | " + base + "dec }}"
		same(t, base, printed(t, "{{ randAlpha 8"+decode, shown), "(generated)-1a2b3c4d")
		same(t, base, printed(t, "{{ `a (sensitive)-1a2b3c4d`"+decode, shown), "a (sensitive)-1a2b3c4d")
		same(t, base, printed(t, "{{ randAlpha 8 | "+base+"enc"+decode, shown), "(generated)-1a2b3c4d")
		refusal := "illegal base" + base[1:] + " data at input byte 0"
		same(t, base, printed(t, "{{ `(other)`"+decode, shown), refusal)
		same(t, base, printed(t, "{{ `(generated)`"+decode, realEnvironment()), refusal)
	}
}
