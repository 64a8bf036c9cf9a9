package intercept

import (
	"regexp"
	"strings"
	"testing"
	"text/template/parse"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
)

// Splicing keeps valid text valid and on its lines, and leaves no call that it is to replace.
func FuzzSplice(f *testing.F) {
	for _, seed := range []string{
		"{{ randAlpha 8 | b64enc }}", `{{- range $k, $v := .Files.Lines "a" -}} {{ include "a" (repeat 2 now) | nindent 2 }}{{ end }}`,
		`{{ range until 3 }}{{ template "a" printf "%s" uuidv4 -}}{{ end }}`, "{{ (now).Format `}}` }}{{ .Format \"a\" | tpl .x }}",
		`{{ define "a" }}{{ quote (lookup "v1" "Secret" "" "").items }}{{ end }}`, "{{ if",
		"{{ range $, $ }}{{ now }}{{ end }}", "{{ $b := 1 }}{{ range $a, $b.items | keys -}}{{ now }}{{ end }}", `{{ block "b" keys . }}{{ ')' }}{{ end }}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spliced, err := NewSession(t.Context(), &Host{}, Release{}).splice("file", text)
		if top, _ := splice.Parse(text); err != nil || top == nil {
			return
		}
		known := map[string]any{}
		for _, name := range regexp.MustCompile(`[\pL\pN_]+`).FindAllString(spliced, -1) {
			if methods[name] == "" || name == "lookup" || name == "include" || name == "tpl" {
				known[name] = true
			}
		}
		// A chart's own break is a keyword only while no function has that name.
		delete(known, "break")
		delete(known, "continue")
		_, err = parse.Parse(text, spliced, "", "", known)
		if err != nil && !strings.Contains(err.Error(), `"break"`) && !strings.Contains(err.Error(), `"continue"`) || strings.Count(spliced, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s: %v", spliced, err)
		}
	})
}
