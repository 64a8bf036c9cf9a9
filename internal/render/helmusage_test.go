package render_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/chartvalue"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestWhichValuesAChartHasDropped(t *testing.T) {
	const set = "{auth: {user: a, legacy: b}, labels: {team: a}, db: {size: 1}, global: {x: 1}, typo: 1}"
	const all = "{auth: {user: x, legacy: x}, labels: {}, global: {x: 0}}"
	const lessLegacy = "{auth: {user: x}, labels: {}}"
	usage := func(defaults, more files) chartvalue.Usage {
		base := files{
			"app/Chart.yaml":                 chartYAML("shop") + "dependencies: [{name: postgres, version: 1.0.0, alias: db}]\n",
			"app/charts/postgres/Chart.yaml": chartYAML("postgres"), "app/charts/postgres/values.yaml": "size: 0",
		}
		result := example{files: base.with(defaults).with(more), source: helm(spec.Helm{Values: set})}.mustRender(t)
		return result.Sources[0].ValueUsage
	}
	known := usage(files{"app/values.yaml": all}, nil).Known
	reading := func(code string) files { return files{"app/templates/a.yaml": "{{ $_ := " + code + " }}"} }
	for name, c := range map[string]struct {
		defaults string
		more     files
		want     string
	}{
		"nothing":                   {all, nil, ""},
		"an inner value":            {lessLegacy, nil, "sets auth.legacy, which the chart shop no longer has"},
		"a whole map, once":         {"labels: {}", nil, "sets auth, which the chart shop no longer has"},
		"a template still reads it": {lessLegacy, reading(".Values.auth.legacy"), ""},
		"a longer name is another":  {lessLegacy, reading(".Values.auth.legacyMode"), "sets auth.legacy, which the chart shop no longer has"},
		"its map is taken whole":    {lessLegacy, reading("toYaml .Values.auth"), ""},
		"only the notes name it":    {lessLegacy, files{"app/templates/NOTES.txt": "{{ .Values.auth.legacy }}"}, "sets auth.legacy, which the chart shop no longer has"},
		"a dependency's value":      {all, files{"app/charts/postgres/values.yaml": "storage: 0"}, "sets db.size, which the chart shop no longer has"},
	} {
		if got := strings.Join(usage(files{"app/values.yaml": c.defaults}, c.more).Dropped(known), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
