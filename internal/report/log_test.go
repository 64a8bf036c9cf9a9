package report_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/planfile"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	logStart = `{"@level":"info","type":"planned_change","change":{"resource":{"addr":"gitops_application.root"}}}` + "\n"
	logEnd   = `{"@level":"info","type":"change_summary"}` + "\n"
)

func logged(severity, summary, detail string) string {
	return object.Canonical(fields{"@level": "warn", "type": "diagnostic", "diagnostic": fields{
		"severity": severity, "summary": summary, "detail": detail, "address": "gitops_application.root",
	}}) + "\n"
}

func logWith(code warncode.Code, lines ...string) string {
	return logStart + logEnd + logged("warning", code.Label(code.Summary()+` (application "root")`), strings.Join(lines, "\n"))
}

func TestTheLogOfAPlan(t *testing.T) {
	after := rendered{}.with("root", configMap("a", "1")).with("root", configMap("b", "2"))
	a, b := report.Entries(after)[0].ID.String(), report.Entries(after)[1].ID.String()
	plan := planOf(changeOf("gitops_application.root", "create", nil, fields{"rendered": after, "adopt": true}))
	plan["variables"] = fields{"key": fields{"value": "first line\nsecond line"}}
	plan["configuration"] = fields{"root_module": fields{"variables": fields{"key": fields{"sensitive": true}}}}
	refusal := logWith(warncode.ServerRefusal, "port must be below 65535", "another")

	for name, c := range map[string]struct{ log, want, never string }{
		"a refusal": {
			log:  refusal,
			want: "The cluster would refuse an object [server-refusal] (2)\n    gitops_application.root (application \"root\") port must",
		},
		"an adoption": {
			log:  logWith(warncode.Adoption, a+" exists, and changes:", `  - .data.x: "p\nq\n"`, `  + .data.x: "p\nr\n"`, b+" exists, and no field changes."),
			want: "Objects: 0 added, 1 changed, 0 removed, 1 adopted unchanged", never: "[adoption]",
		},
		"a masked value that is overwritten": {
			log:  logWith(warncode.Adoption, a+" exists, and changes:", `  - .data.x: "(sensitive)"`, `  + .data.x: "(sensitive)"`),
			want: "+ data.x: " + object.NewValue,
		},
		"what a sensitive variable overwrites": {
			log:  logWith(warncode.Adoption, a+" exists, and changes:", `  - .data.x: "old line"`, `  + .data.x: "first line\nsecond line"`),
			want: "- data.x: (sensitive)", never: " line",
		},
		"an adoption that the plan lacks": {
			log: logWith(warncode.Adoption, "Job.batch x/y exists, and no field changes."), want: "[adoption] (1)",
		},
		"a sensitive variable in a warning": {
			log: logWith(warncode.ServerWarning, "has first line", "second line"), want: "has (sensitive)", never: " line",
		},
		"a warning of Terraform's": {
			log: logStart + logEnd + logged("warning", "Deprecated", "Use\nanother."), want: "Notes\n    gitops_application.root Warning: Deprecated: Use another.",
		},
		"an error's next step": {log: logged("error", "Cannot render", "no tag\n\nSet it."), want: "no tag. Set it."},
		"advice for a destroy": {
			log:  logged("error", "Cannot render", "No chart.\n\n"+hint.IfDestroyStopped+", skip the refresh"),
			want: "No chart.", never: "destroy",
		},
		"an error":              {log: logged("error", "Cannot render", "No chart."), want: "Error: Cannot render: No chart."},
		"from Windows":          {log: "\ufeff" + strings.ReplaceAll(refusal, "\n", "\r\n"), want: "65535"},
		"among a wrapper's":     {log: "[command]/bin/terraform plan\n" + refusal + "::debug::exitcode: 0\n", want: "65535"},
		"with times":            {log: strings.ReplaceAll(refusal, `{"@level"`, `10:00:01 {"@level"`), want: "65535"},
		"empty":                 {want: "plan.log: this is not the output of terraform plan -json"},
		"without -json":         {log: "Plan: 1 to add\n", want: "this is not the output"},
		"the plan itself":       {log: object.Canonical(plan), want: "this is not the output"},
		"cut within a line":     {log: refusal[:len(refusal)-9], want: "plan.log:3: this line is not one whole message"},
		"cut before the result": {log: logStart, want: "the log is cut short"},
		"of another plan":       {log: logEnd, want: "is of another plan, which does not change gitops_application.root"},
	} {
		input, err := planfile.Read([]byte(object.Canonical(plan)))
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if err := input.AddLog("plan.log", []byte(c.log)); err != nil {
			got = hint.Explain(err)
		} else {
			got = written(t, report.Compare(input.Input, report.Options{Context: 3}), format.Text{}, 0)
		}
		if !strings.Contains(got, c.want) || c.never != "" && strings.Contains(got, c.never) {
			t.Errorf("%s: want %q and never %q in:\n%s", name, c.want, c.never, got)
		}
	}
}

func TestWhatTheLogOrphansIsKept(t *testing.T) {
	before := rendered{}.with("root", configMap("a", "1")).with("root", configMap("b", "2"))
	plan := planOf(changeOf("gitops_application.root", "delete", fields{"rendered": before}, nil))
	input, err := planfile.Read([]byte(object.Canonical(plan)))
	if err != nil {
		t.Fatal(err)
	}
	orphan := prune.Decision{Item: record.Item{ID: report.Entries(before)[0].ID}, Action: prune.Orphan, Reason: "it is a password"}
	log := logWith(warncode.ObjectsStay, orphan.String())
	if err := input.AddLog("plan.log", []byte(log)); err != nil {
		t.Fatal(err)
	}
	got := written(t, report.Compare(input.Input, report.Options{}), format.Text{}, 0)
	if !strings.Contains(got, "Deleted (1)") || !strings.Contains(got, orphan.ID.String()+" in root, no longer managed: it is a password") {
		t.Errorf("got:\n%s", got)
	}
}

func TestALaterWarningKeepsTheOrphansOfAnEarlierOne(t *testing.T) {
	before := rendered{}.with("root", configMap("a", "1"))
	plan := planOf(changeOf("gitops_application.root", "delete", fields{"rendered": before}, nil))
	input, err := planfile.Read([]byte(object.Canonical(plan)))
	if err != nil {
		t.Fatal(err)
	}
	code := warncode.ObjectsStay
	orphan := prune.Decision{Item: record.Item{ID: report.Entries(before)[0].ID}, Action: prune.Orphan, Reason: "it is a password"}
	log := logWith(code, orphan.String()) + logged("warning", code.Label(code.Summary()+` (application "root")`), "The move has not finished.")
	if err := input.AddLog("plan.log", []byte(log)); err != nil {
		t.Fatal(err)
	}
	if change := report.Compare(input.Input, report.Options{}).Changes()[0]; change.Action != report.Kept {
		t.Errorf("%s is %s, want it kept", change.ID, change.Action)
	}
}

func TestMarkdownKeepsTheCodeOfAMessage(t *testing.T) {
	for text, want := range map[string]string{
		"Set `target_revision`, or `a`b`.":        "Set `target_revision`, or <code>&#96;a&#96;b&#96;</code>.",
		"Run (`kubectl --namespace shop get a`).": "Run (`kubectl --namespace shop get a`).",
		"Run `echo <b> @ann`.":                    "Run <code>echo &#60;b&#62; &#64;ann</code>.",
		"An open `one @ann":                       "An open <code>&#96;one</code> `@ann`",
	} {
		input := report.Input{Warnings: []report.Item{{Text: text}}}
		got := written(t, report.Compare(input, report.Options{}), format.Markdown{}, 0)
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestTheVerdictOnAPlanThatOnlyWarns(t *testing.T) {
	state := fields{"rendered": rendered{}.with("root", configMap("a", "1"))}
	plan := object.Canonical(planOf(changeOf("gitops_application.root", "update", state, state)))
	for code, want := range map[warncode.Code]string{
		warncode.MoveIn:          "No changes: 1 application compared",
		warncode.MoveNotCompared: "No known changes: 1 application compared",
	} {
		input, err := planfile.Read([]byte(plan))
		if err != nil {
			t.Fatal(err)
		}
		if err := input.AddLog("plan.log", []byte(logWith(code, "Its detail."))); err != nil {
			t.Fatal(err)
		}
		compared := report.Compare(input.Input, report.Options{})
		got := written(t, compared, format.Text{}, 0)
		if !strings.Contains(got, want) || !strings.Contains(got, "Its detail.") || !compared.HasChanges() {
			t.Errorf("%s: want %q, the warning and something to review in:\n%s", code, want, got)
		}
	}
}
