package planfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// AddLog adds the warnings of the plan. data is the output of terraform plan -json.
func (p *Plan) AddLog(file string, data []byte) error {
	log, err := decodeLog(file, data)
	if err != nil {
		return err
	}
	hasFailed := slices.ContainsFunc(log.diagnostics, func(d diagnostic) bool { return d.Severity == "error" })
	for _, t := range p.Trees {
		isChanged := !t.LeavesDrift && !maps.Equal(t.Before, t.After)
		if isChanged && !hasFailed && !log.planned[t.Address] {
			return hint.With(fmt.Errorf("%s is of another plan, which does not change %s", file, t.Address), howToLog)
		}
	}
	for _, d := range log.diagnostics {
		p.addDiagnostic(d)
	}
	return nil
}

// NoteMissingLog says, of each create with adopt, what only the plan's log could tell.
func (p *Plan) NoteMissingLog() {
	for _, t := range p.Trees {
		if t.Adopts && len(t.Before) == 0 {
			const text = "has adopt, so objects that are shown as added may exist. With --log the report shows what they lose."
			p.Notes = append(p.Notes, report.Item{Subject: t.Address, Text: text})
		}
	}
}

func (p *Plan) mask(text string) string {
	return p.sensitive.Replace(text, func(string) string { return object.Sensitive })
}

func (p *Plan) addDiagnostic(d diagnostic) {
	code := warncode.In(d.Summary)
	if code == warncode.Adoption {
		d.Detail = p.addTakeovers(d)
	}
	summary, detail := p.mask(d.Summary), p.mask(d.Detail)
	if code == warncode.ObjectsStay {
		p.addOrphans(d.Address, detail)
	}
	switch {
	case d.Severity == "error":
		detail, _, _ = strings.Cut(detail, "\n\n"+hint.IfDestroyStopped)
		p.Warnings = append(p.Warnings, report.Item{Subject: d.Address, Text: "Error: " + inOneLine(summary, detail)})
	case code == "":
		// It is Terraform's own, or another provider's, and says nothing of these objects.
		p.Notes = append(p.Notes, report.Item{Subject: d.Address, Text: "Warning: " + inOneLine(summary, detail)})
	case code == warncode.ValueDropped:
		p.addDroppedValues(detail)
	default:
		if lines := p.Logged[code]; lines != nil {
			// Only the lines that noteStanding has made have the bare address.
			p.Logged[code] = slices.DeleteFunc(lines, func(item report.Item) bool { return item.Subject == d.Address })
		}
		application := strings.TrimSuffix(strings.TrimPrefix(summary, code.Summary()), code.Label(""))
		for line := range strings.SplitSeq(detail, "\n") {
			item := report.Item{Subject: strings.TrimSpace(d.Address + application), Text: strings.TrimSpace(line)}
			if item.Text != "" {
				p.log(code, item)
			}
		}
	}
}

// treeAt returns the tree of the resource at an address, or nil.
func (p *Plan) treeAt(address string) *report.Tree {
	i := slices.IndexFunc(p.Trees, func(t report.Tree) bool { return t.Address == address })
	if i < 0 {
		return nil
	}
	return &p.Trees[i]
}

// addOrphans gives a tree the objects that a warning says are orphaned. A resource may have several such warnings.
func (p *Plan) addOrphans(address, detail string) {
	t := p.treeAt(address)
	if t == nil {
		return
	}
	if t.Orphaned == nil {
		t.Orphaned = map[object.ID]string{}
	}
	reasons := prune.ReadOrphans(detail)
	for _, e := range report.Entries(t.Before) {
		if reason, isOrphaned := reasons[e.ID.String()]; isOrphaned {
			t.Orphaned[e.ID] = reason
		}
	}
}

// addDroppedValues takes the lines that start with an application's path, and not the headings between them.
func (p *Plan) addDroppedValues(detail string) {
	for line := range strings.Lines(detail) {
		if path, text, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasSuffix(text, ".") {
			p.DroppedValues = append(p.DroppedValues, report.Item{Subject: path, Text: strings.TrimSuffix(text, ".")})
		}
	}
}

// unendedParagraph matches the end of an error's cause, which has no full stop before the next step.
var unendedParagraph = regexp.MustCompile(`([^.:\s])\n\n`)

func inOneLine(summary, detail string) string {
	detail = unendedParagraph.ReplaceAllString(detail, "$1. ")
	return strings.TrimSuffix(summary+": "+strings.Join(strings.Fields(detail), " "), ": ")
}

// addTakeovers gives a tree the objects that it adopts. It returns the part of the warning that no diff will show.
func (p *Plan) addTakeovers(d diagnostic) string {
	t := p.treeAt(d.Address)
	if t == nil {
		return d.Detail
	}
	ids := map[string]object.ID{}
	for _, e := range report.Entries(t.After) {
		ids[e.ID.String()] = e.ID
	}
	t.Adopted = map[object.ID][]adopt.Overwrite{}
	var rest []string
	for _, takeover := range adopt.ParseTakeovers(d.Detail) {
		for j, overwrite := range takeover.Overwrites {
			takeover.Overwrites[j] = p.maskOverwrite(overwrite)
		}
		if id, isShown := ids[report.ReplaceAfterKind(takeover.Object, p.mask)]; isShown {
			t.Adopted[id] = takeover.Overwrites
		} else {
			rest = append(rest, takeover.String())
		}
	}
	return strings.Join(rest, "\n")
}

// maskOverwrite hides the old value of a field that gets a sensitive one, since it is likely that secret's last value.
func (p *Plan) maskOverwrite(o adopt.Overwrite) adopt.Overwrite {
	masked := adopt.Overwrite{
		Field: p.mask(o.Field), Old: object.ReplaceTexts(o.Old, p.mask), New: object.ReplaceTexts(o.New, p.mask),
	}
	if o.Old != nil && object.Canonical(masked.New) != object.Canonical(o.New) {
		masked.Old = object.Sensitive
	}
	return masked
}
