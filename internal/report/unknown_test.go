package report_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
)

func TestAnUnknownEntryIsNoDeletion(t *testing.T) {
	const key = "root: ConfigMap shop/two"
	known := rendered{}.with("root", configMap("one", "1"))
	for says, before := range map[string]rendered{
		"may change an object that is not known until apply": known.with("root", configMap("two", "2")),
		"adds an object that is not known until apply":       known,
	} {
		plan := planOf(set(update(before, known), "change.after_unknown", fields{"rendered": fields{key: true}}))
		r := reportOf(t, plan, report.Options{})
		text := written(t, r, format.Text{}, 0)
		if data, _ := format.JSON(r); !strings.Contains(data, `"reason": "`+says) {
			t.Errorf("not_compared lacks %q in:\n%s", says, data)
		}
		if outline(r) != "" || !strings.Contains(text, says+": "+key) || strings.Contains(text, "none of its objects") {
			t.Errorf("got %q, want no change and %q in:\n%s", outline(r), says, text)
		}
	}
}
