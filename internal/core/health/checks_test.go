package health

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestChecks(t *testing.T) {
	const up, down = `status.phase == "Up"`, `status.error != ""`
	ten := "[0,1,2,3,4,5,6,7,8,9].all(i, "
	for _, c := range []struct{ ready, failed, fields, want string }{
		{up, down, `status: {phase: Up}`, "Healthy"},
		{up, down, `status: {phase: Down}`, "Progressing: waits for " + up},
		{up, down, `status: {phase: Up, error: disk}`, "Degraded: " + down},
		{up, down, ``, "Progressing: no such attribute(s): status"},
		{up, down, `status: {}`, "Progressing: no such key: phase"},
		{up, down, `metadata: {generation: 2}, status: {observedGeneration: 1, phase: Up, error: disk}`, "Progressing: generation 2"},
		{up, "", `metadata: {generation: 2}, status: {observedGeneration: "1", phase: Up}`, "Progressing: generation 2"},
		{up, "", `metadata: {generation: 2}, status: {observedGeneration: 2, phase: Up}`, "Healthy"},
		{"false", "", `metadata: {annotations: {argocd.argoproj.io/ignore-healthcheck: "true"}}`, "Healthy"},
		{"true", "", `status: {conditions: [{type: Failed, status: "True"}]}`, "Healthy"},
		{`status.conditions.exists(c, c.type == "A" && c.status == "True")`, "", `status: {conditions: [{type: A, status: "True"}]}`, "Healthy"},
		{`kind == "Job" && apiVersion == "batch/v1" && self.type == "a" && type(extra) == int && extra > 0.5`, "", `type: a, extra: 1`, "Healthy"},
		{`self.?status.phase.orValue("Up").lowerAscii() == "up" && sets.contains([1], [1])`, "", ``, "Healthy"},
		{"status.phase", "", `status: {phase: Up}`, "Progressing: gives string"},
		{strings.Repeat(ten, 9) + "true" + strings.Repeat(")", 9), "", ``, "Progressing: cost limit"},
	} {
		t.Run(c.want, func(t *testing.T) {
			checks, err := Compile([]spec.HealthCheck{{Group: "batch", Kind: "Job", Ready: c.ready, Failed: c.failed}})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, Of(parse(t, "{apiVersion: batch/v1, kind: Job, "+c.fields+"}"), Facts{Checks: checks}), c.want)
			expect(t, Of(parse(t, "{apiVersion: example.com/v1, kind: Job}"), Facts{Checks: checks}), "Healthy: current")
		})
	}
}

func TestCheckDoesNotQuoteASecret(t *testing.T) {
	checks, err := Compile([]spec.HealthCheck{{Kind: "Secret", Ready: "data[data.a] == ''"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, Of(parse(t, "{apiVersion: v1, kind: Secret, data: {a: aHVudGVyMg==}}"), Facts{Checks: checks}), "Progressing: no such key: (sensitive)")
}

func TestBadChecks(t *testing.T) {
	for expression, want := range map[string]string{
		" ": "empty", "status.phase ==": "Syntax error", "size(status)": "gives int", `"Up"`: "gives string", "status.isFine()": "isFine",
	} {
		if err := ValidateExpression(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", expression, err, want)
		}
	}
	for want, checks := range map[string][]spec.HealthCheck{
		"A.b has two":                      {{Group: "b", Kind: "A", Ready: "true"}, {Group: "b", Kind: "A", Ready: "false"}},
		"no kind":                          {{Ready: "true"}},
		"wildcard":                         {{Kind: "*", Ready: "true"}},
		"has a version":                    {{Group: "apps/v1", Kind: "A", Ready: "true"}},
		"ready: the expression is empty":   {{Kind: "A"}},
		"failed: the expression gives int": {{Kind: "A", Ready: "true", Failed: "1"}},
	} {
		if _, err := Compile(checks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
