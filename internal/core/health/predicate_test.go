package health

import (
	"strings"
	"testing"
)

func TestPredicates(t *testing.T) {
	const hasAddress = "has(status.loadBalancer.ingress)"
	for name, c := range map[string]struct{ expression, fields, want string }{
		"none":           {"", "metadata: {generation: 2}, status: {observedGeneration: 1}", ""},
		"holds":          {hasAddress, "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}", ""},
		"is false":       {hasAddress, "status: {loadBalancer: {}}", hasAddress + " is false"},
		"has no status":  {hasAddress, "", "has no answer: no such attribute(s): status"},
		"an old status":  {"true", "metadata: {generation: 2}, status: {observedGeneration: 1}", "generation 2"},
		"is not ignored": {"false", `metadata: {annotations: {argocd.argoproj.io/ignore-healthcheck: "true"}}`, "is false"},
	} {
		predicate, err := CompilePredicate(c.expression)
		if err != nil {
			t.Fatal(err)
		}
		got := predicate.WhyUnmet(parse(t, "{apiVersion: v1, kind: Service, "+c.fields+"}"))
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
