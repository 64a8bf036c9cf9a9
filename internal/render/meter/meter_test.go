package meter

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

var seeds = []string{
	"", " a {{- /* note */ -}} b {{ .s -}} \n c", `{{ .m.a.b }} {{ .none }} {{ .m.none | quote }} {{ .version }} {{ .pointer.Version }}`,
	`{{ range $i, $v := .l -}}  {{- if eq $v $i }}{{ break }}{{ else if $v }}{{ $v }}{{ end }} {{ else }} none {{ end }}`,
	"{{ range 2 }}{{ end }}|{{ range 2 }} {{- end }}|{{ range 2 -}} {{/* a */}} x {{ end }}",
	`{{ define "a" }} {{ end }}{{ define "a" }}x{{ . }}{{ end }}{{ template "a" upper .s }}{{ block "b" .s }}{{ . }}{{ end }}`,
	"{{ if false }}{{ else if .s }}" + strings.Repeat("x", 2000) + "{{ else }}" + strings.Repeat("y", 2000) + "{{ end }}",
	"{{ with .none }}{{ else with .s }}" + strings.Repeat("x", 2000) + "{{ end }}",
	`{{ printf "%5s %[1]q %*d }} |" .s 3 4 | upper | }}`, "{{ cat `a )` ')' (lower .s) (dict .s 1).text }}", `{{ $a := .m }}{{ toJson $a.a }}{{ 1 | dict .s }}`,
	`{{ upper .null }}`, `{{ omit .null "a" }}`, `{{ omit (.null) "a" }}`, `{{ quote nil }}{{ add 1 .n 2.5 }}`, `{{ .m.Get }}{{ and false .m.a.b.c.Lines }}`,
	`{{ repeat 2 .s | indent 1 | nindent 2 | replace "t" "" }}`, `{{ until -2 }}{{ untilStep 9 1 -3 }}{{ untilStep 1 2 0 }}{{ seq 3 }}{{ seq 5 -2 1 }}{{ seq }}`,
	`{{ join "," .l }}{{ join "," .none }}{{ wrapWith 2 "|" .s }}{{ splitList "x" .s }}{{ fromJson "[1]" }}`, `{{ repeat -1 "" }}`,
	`{{ regexReplaceAll "(t)" .s "$1$1" }}{{ regexReplaceAllLiteral "t" .s "$1" }}{{ mustRegexReplaceAll "" .s "-" }}{{ mustRegexReplaceAllLiteral "x" .s "$" }}`,
	`{{ regexReplaceAll "(" "" "" }}`, `{{ merge (dict "a" (dict "c" 2)) .m (dict "z" 1) }}{{ mergeOverwrite (dict "a" 1) .m }}{{ mustMerge nil .m }}{{ mustMergeOverwrite (dict) }}`,
}

type version struct{}

func (*version) String() string { return "v1" }

func execute(text string, functions ...template.FuncMap) (string, error) {
	parsed := template.New("t").Option("missingkey=zero")
	for _, more := range functions {
		parsed.Funcs(more)
	}
	if _, err := parsed.Parse(text); err != nil {
		return "", err
	}
	var output strings.Builder
	err := parsed.Execute(&output, map[string]any{
		"s": "text", "n": 1.5, "null": nil, "l": []any{5, 1, 7}, "m": map[string]any{"a": map[string]any{"b": 1}},
		"version": &version{}, "pointer": &struct{ Version version }{},
	})
	return output.String(), err
}

// Under the meter a template prints the same, or fails as it would have, on the same line.
func FuzzMeteredTemplatesActTheSame(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	functions := sprig.HermeticTxtFuncMap()
	for name := range functions {
		// Hermetic does not mean repeatable.
		if strings.HasPrefix(name, "gen") || strings.HasPrefix(name, "rand") || slices.Contains(strings.Fields("keys values shuffle bcrypt htpasswd encryptAES ago"), name) {
			delete(functions, name)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, trees := splice.Parse(text)
		edits, err := Edits(text, trees, "meter")
		if err != nil || strings.Contains(text, "meter") {
			return
		}
		m, spliced := New(t.Context(), func(err error) error { return err }), splice.Apply(text, edits)
		got, gotErr := execute(spliced, functions, Functions(m), template.FuncMap{"meter": func() *Meter { return m }})
		if errors.Is(gotErr, limit.ErrExceeded) {
			return
		}
		want, wantErr := execute(text, functions)
		// Addresses differ from run to run.
		if got != want && !strings.Contains(want, "0x") || (gotErr == nil) != (wantErr == nil) || strings.Count(spliced, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s\n got %q, %v\nwant %q, %v", spliced, got, gotErr, want, wantErr)
		}
	})
}

func TestStepsAreLimited(t *testing.T) {
	m := New(t.Context(), func(err error) error { return err })
	for step := range limit.TemplateSteps {
		if _, err := m.SplicedStep(0); err != nil {
			t.Fatalf("step %d: %v", step, err)
		}
	}
	const want = "templates take more than 1000000 steps, which is the limit"
	if _, err := m.SplicedStep(0); err == nil || err.Error() != want {
		t.Errorf("one more step gives %v, want %s", err, want)
	}
}
