package cluster

import (
	"errors"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func TestAWebhookThatDoesNotAnswerIsNamed(t *testing.T) {
	const failed = `Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: `
	for cause, want := range map[string]string{
		`Post "https://admission.policy-system.svc:443/check?timeout=10s": no endpoints`: "the Service policy-system/admission",
		`Post "https://127.0.0.1:1/check": connection refused`:                           "the server that it calls",
	} {
		next := hint.Of(new(Client).Explain(errors.New(failed + cause)))
		if !strings.Contains(next, want) || !strings.Contains(next, `webhook "check.example.com" does not answer`) {
			t.Errorf("%s: got %q", cause, next)
		}
	}
}
