package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// AddLog adds the warnings of the plan that in was read from. data is the output of terraform plan -json.
func (in *Input) AddLog(file string, data []byte) error {
	log, err := decodeLog(file, data)
	if err != nil {
		return err
	}
	hasFailed := slices.ContainsFunc(log.diagnostics, func(d diagnostic) bool { return d.Severity == "error" })
	for _, t := range in.Trees {
		isChanged := !t.LeavesDrift && !maps.Equal(t.Before, t.After)
		if isChanged && !hasFailed && !log.planned[t.Address] {
			return hint.With(fmt.Errorf("%s is of another plan, which does not change %s", file, t.Address), howToLog)
		}
	}
	in.Logged = map[warncode.Code][]Item{}
	for _, d := range log.diagnostics {
		in.addDiagnostic(d)
	}
	return nil
}

// NoteMissingLog says, of each create with adopt, what only the plan's log could tell.
func (in *Input) NoteMissingLog() {
	for _, t := range in.Trees {
		if t.Adopts && len(t.Before) == 0 {
			in.Notes = append(in.Notes, Item{t.Address,
				"has adopt, so objects that are shown as added may exist. With --log the report shows what they lose."})
		}
	}
}

func (in *Input) mask(text string) string {
	return in.sensitive.Replace(text, func(string) string { return object.Sensitive })
}

func (in *Input) addDiagnostic(d diagnostic) {
	code := warncode.In(d.Summary)
	if code == warncode.Adoption {
		d.Detail = in.addTakeovers(d)
	}
	summary, detail := in.mask(d.Summary), in.mask(d.Detail)
	in.addReasons(d.Address, detail)
	switch {
	case d.Severity == "error":
		in.Warnings = append(in.Warnings, Item{d.Address, "Error: " + inOneLine(summary, detail)})
	case code == "":
		// It is Terraform's own, or another provider's, and says nothing of these objects.
		in.Notes = append(in.Notes, Item{d.Address, "Warning: " + inOneLine(summary, detail)})
	default:
		application := strings.TrimSuffix(strings.TrimPrefix(summary, code.Summary()), code.Label(""))
		for line := range strings.SplitSeq(detail, "\n") {
			item := Item{strings.TrimSpace(d.Address + application), strings.TrimSpace(line)}
			if item.Text != "" {
				in.Logged[code] = append(in.Logged[code], item)
			}
		}
	}
}

func (in *Input) addReasons(address, detail string) {
	i := slices.IndexFunc(in.Trees, func(t Tree) bool { return t.Address == address })
	if i < 0 {
		return
	}
	t := &in.Trees[i]
	if t.Reasons == nil {
		t.Reasons = map[string]string{}
	}
	for line := range strings.SplitSeq(detail, "\n") {
		statement, reason, _ := strings.Cut(line, ": ")
		t.Reasons[statement] = strings.TrimSuffix(reason, ".")
	}
}

// whyReleased returns the reason that a warning gives for releasing an object, or "". Only the log has it for
// an object that stays by what private state knows, such as a borrowed one.
func (t *Tree) whyReleased(id object.ID) string {
	release := prune.Decision{Item: record.Item{ID: id}, Action: prune.Orphan}
	statement, _, _ := strings.Cut(release.String(), ": ")
	return t.Reasons[statement]
}

func inOneLine(summary, detail string) string {
	return strings.TrimSuffix(summary+": "+strings.Join(strings.Fields(detail), " "), ": ")
}

// addTakeovers gives a tree the objects that it adopts. It returns the part of the warning that no diff will show.
func (in *Input) addTakeovers(d diagnostic) string {
	i := slices.IndexFunc(in.Trees, func(t Tree) bool { return t.Address == d.Address })
	if i < 0 {
		return d.Detail
	}
	t := &in.Trees[i]
	ids := map[string]object.ID{}
	for _, e := range Entries(t.After) {
		ids[e.ID.String()] = e.ID
	}
	t.Adopted = map[object.ID][]adopt.Overwrite{}
	var rest []string
	for _, takeover := range adopt.ParseTakeovers(d.Detail) {
		for j, overwrite := range takeover.Overwrites {
			takeover.Overwrites[j] = in.maskOverwrite(overwrite)
		}
		if id, isShown := ids[replaceAfterKind(takeover.Object, in.mask)]; isShown {
			t.Adopted[id] = takeover.Overwrites
		} else {
			rest = append(rest, takeover.String())
		}
	}
	return strings.Join(rest, "\n")
}

// maskOverwrite hides the old value of a field that gets a sensitive one, since it is likely that secret's last value.
func (in *Input) maskOverwrite(o adopt.Overwrite) adopt.Overwrite {
	masked := adopt.Overwrite{
		Field: in.mask(o.Field), Old: object.ReplaceTexts(o.Old, in.mask), New: object.ReplaceTexts(o.New, in.mask),
	}
	if o.Old != nil && object.Canonical(masked.New) != object.Canonical(o.New) {
		masked.Old = object.Sensitive
	}
	return masked
}

// adoption returns the change of an object that the plan shows as new, and that exists.
func (c *comparison) adoption(id object.ID, overwrites []adopt.Overwrite) *Change {
	if len(overwrites) == 0 {
		return &Change{ID: id, Action: Adopted, Note: "it exists, and no field changes"}
	}
	change := &Change{ID: id, Action: Changed, Note: "it exists, and is adopted", Overwrites: len(overwrites)}
	for _, o := range overwrites {
		if object.Canonical(o.Old) == object.Canonical(o.New) {
			// Two values that differ only in what is masked.
			o.New = NewValue
		}
		diff := diffObjects(withOneField(o.Field, o.Old), withOneField(o.Field, o.New), c.Options)
		isBlankHeading := func(l Line) bool { return l.Op == '@' && l.Text == "" }
		change.Diff = append(change.Diff, slices.DeleteFunc(diff, isBlankHeading)...)
	}
	return change
}

func withOneField(name string, value any) *unstructured.Unstructured {
	if value == nil {
		return &unstructured.Unstructured{}
	}
	return &unstructured.Unstructured{Object: map[string]any{strings.TrimPrefix(name, "."): value}}
}

// loggedAlerts returns a list for each code of the plan's warnings.
// What may not be ignored, and a refusal, is a danger.
func (r *Report) loggedAlerts() (alerts []list) {
	for _, code := range slices.Sorted(maps.Keys(r.Logged)) {
		alert := list{Title: code.Label(code.Summary()), Tone: "danger", Items: r.Logged[code]}
		if code.IsAcceptable() && code != warncode.ServerRefusal {
			alert.Tone = "warning"
		}
		alerts = append(alerts, alert)
	}
	return alerts
}
