package report_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
)

func TestThePlanAloneTellsWhatItsEntriesDoNot(t *testing.T) {
	staying := rendered{}.with("root", configMap("one", "1"))
	before := staying.with("root", configMap("auth", "2"))
	for says, change := range map[string]fields{
		"no longer managed: it is only partly": set(update(before, staying),
			"change.before.borrowed", []string{"root: ConfigMap shop/auth"}),
		"deletes Job.batch shop/migrate, which": set(set(update(nil, staying), "change.before", nil),
			"change.after.leftovers", []string{"Job.batch shop/migrate"}),
	} {
		text := written(t, reportOf(t, planOf(change), report.Options{}), format.Text{}, 0)
		if !strings.Contains(text, says) {
			t.Errorf("want %q in:\n%s", says, text)
		}
	}
}
