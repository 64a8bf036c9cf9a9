package report

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestOnlyPlaceholdersPassTheMask(t *testing.T) {
	check := func(value, want string) {
		secret := &Entry{Text: `{"apiVersion": "v1", "kind": "Secret", "stringData": {"password": ` + object.Canonical(value) + `}}`}
		before, after := secret.Object(), secret.Object()
		maskRest(before, after)
		for _, masked := range []map[string]any{before.Object, after.Object} {
			if got := object.String(masked, "stringData", "password"); got != want {
				t.Errorf("%q is shown as %q, want %q", value, got, want)
			}
		}
	}
	for _, value := range []string{"(hunter)", "(a)hunter", "(sensitive)hunter", "(sensitive hunter)", "(sensitive, hunter)", "(generated)-hunter12", "(generated)\nhunter", "hunter(sensitive)"} {
		check(value, object.Sensitive)
	}
	for _, value := range []string{"(sensitive 3fa1c2d4e5b60789)", "(generated)", "(generated)-3fa1c2d4", object.NewValue} {
		check(value, value)
	}
}
