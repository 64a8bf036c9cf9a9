package report

import (
	"strings"
	"testing"
)

func TestAnUnknownEntryIsNoDeletion(t *testing.T) {
	const key = "root: ConfigMap shop/two"
	known := rendered{}.with("root", configMap("one", "1"))
	for says, before := range map[string]rendered{
		"may change an object that is not known until apply": known.with("root", configMap("two", "2")),
		"adds an object that is not known until apply":       known,
	} {
		plan := planOf(set(update(before, known), "change.after_unknown", fields{"rendered": fields{key: true}}))
		r := reportOf(t, plan, Options{})
		text := written(t, r, Text{}, 0)
		if r.outline() != "" || !strings.Contains(text, says+": "+key) || strings.Contains(text, "none of its objects") {
			t.Errorf("got %q, want no change and %q in:\n%s", r.outline(), says, text)
		}
	}
}
