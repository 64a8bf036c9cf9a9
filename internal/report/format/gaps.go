package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// gapItems tells the gaps whose files the change touches from the others.
func gapItems(gaps []gap.Gap) (touched, untouched []report.Item) {
	const shown = 5
	for _, missing := range gaps {
		if len(missing.Changed) == 0 {
			untouched = append(untouched, report.Item{Subject: missing.Path, Text: missing.String()})
			continue
		}
		files := strings.Join(missing.Changed[:min(shown, len(missing.Changed))], ", ")
		if more := len(missing.Changed) - shown; more > 0 {
			files += fmt.Sprintf(" and %d more", more)
		}
		touched = append(touched, report.Item{Subject: missing.Path, Text: "(changed: " + files + ") " + missing.String()})
	}
	return touched, untouched
}

type jsonGap struct {
	Application  string   `json:"application"`
	Part         string   `json:"part"`
	Reason       string   `json:"reason"`
	Remedy       string   `json:"remedy"`
	ChangedFiles []string `json:"changed_files"`
}

// gapsInJSON also has the gaps of a plan, which it and its log give only as sentences.
func gapsInJSON(r *report.Report) []jsonGap {
	gaps := each(r.NotCompared, func(g gap.Gap) jsonGap {
		return jsonGap{g.Path, g.Part, g.Reason, g.Remedy, append([]string{}, g.Changed...)}
	})
	for _, logged := range slices.Concat(r.Unknown, r.Logged[warncode.NotCompared]) {
		gaps = append(gaps, jsonGap{Application: logged.Subject, Reason: logged.Text, ChangedFiles: []string{}})
	}
	return gaps
}
