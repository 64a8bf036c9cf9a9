package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

func TestLineBreaksKeepTheKeysOfAForecast(t *testing.T) {
	spilling := "b" + configMapText("spilled", "a: b")
	for name, c := range map[string]struct{ data, value, known, warning string }{
		"quoted":             {data: `a: {{ quote .Values.x }}`, value: spilling},
		"another field":      {data: `a: {{ .Values.x }}`, value: "b\n  c: d"},
		"another object":     {data: `a: {{ .Values.x }}`, value: spilling, warning: "Also applied: shop: ConfigMap default/spilled"},
		"a known one spills": {data: `a: b{{ .Values.x }}{{ .Values.y }}`, known: spilling, warning: "default/spilled"},
	} {
		t.Run(name, func(t *testing.T) {
			chart := forecastCase{data: c.data}
			dir := chart.write(t)
			input := func(value string) Input {
				in := chart.input(dir, value)
				options := in.Root.Application.Sources[0].Helm
				options.Parameters = append(options.Parameters, spec.HelmParameter{Name: "y", Value: c.known})
				return in
			}
			run := NewRun(cluster.NewFleet(cluster.Connection{}, nil), Options{CacheDir: t.TempDir()})
			forecast, err := run.Forecast(t.Context(), "", State{}, input(unknown.Any), Display{})
			checkError(t, err, "")
			in := input(c.value)
			rendering, err := run.Render(t.Context(), in, Memory{})
			checkError(t, err, "")
			proposal, err := Propose("", State{}, in, rendering, Display{})
			checkError(t, err, "")
			proposal = run.KeepForeseenKeys(t.Context(), "", State{}, in, rendering, proposal, Display{})
			if !haveSameKeys(proposal.Rendered, forecast.Rendered) {
				t.Errorf("the forecast has %v, and the plan %v", forecast.Rendered, proposal.Rendered)
			}
			warnings := fmt.Sprint(proposal.Warnings)
			if !strings.Contains(warnings, c.warning) || c.warning == "" && len(proposal.Warnings) > 0 {
				t.Errorf("warnings: %s", warnings)
			}
			if c.warning == "" || c.known != "" {
				return
			}
			prior := refreshed(t, State{}, record.Observation{Record: recordAfter(in, rendering)})
			_, err = run.Forecast(t.Context(), in.ID(), prior, input(unknown.Any), Display{})
			checkError(t, err, "may bring back")
		})
	}
}
