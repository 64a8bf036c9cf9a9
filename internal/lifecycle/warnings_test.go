package lifecycle

import (
	"slices"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestATreeHasOneWarningForEachCode(t *testing.T) {
	in := func(path, detail string) tree.Warning {
		return tree.Warning{Path: path, Code: warncode.RepeatedKey, Detail: detail}
	}
	for name, c := range map[string]struct {
		warnings        []tree.Warning
		summary, detail string
	}{
		"one application": {
			[]tree.Warning{in("a", "x"), in("a", "y"), in("a", "x")},
			`A list repeats a key (application "a") [repeated-key]`, "x\ny",
		},
		"a sentence with a code of its own": {
			[]tree.Warning{{Path: "a", Code: warncode.ApplyNotes, Detail: warncode.RepeatedKey.Label("x")}},
			`A list repeats a key (application "a") [repeated-key]`, "x",
		},
		"the applications of a set": {
			[]tree.Warning{in("a", "x"), in("a", "y"), in("b", "x"), in("b", "y"), in("c", "z")},
			`A list repeats a key (application "a" and 2 more) [repeated-key]`, "In a, b:\nx\ny\nIn c:\nz",
		},
	} {
		var got Messages
		got.Warn(c.warnings)
		want := Messages{{Code: warncode.RepeatedKey, Summary: c.summary, Detail: c.detail}}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestOnlyAnAcceptableWarningIsIgnored(t *testing.T) {
	all := Messages{{Code: warncode.RepeatedKey}, {Code: warncode.DriftLeft}, {Code: warncode.DeletesMore}, {IsError: true}}
	got := all.Without([]warncode.Code{warncode.RepeatedKey, warncode.DeletesMore, ""})
	if !slices.Equal(got, all[1:]) {
		t.Errorf("got %+v", got)
	}
}
