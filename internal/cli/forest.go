package cli

import (
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// forest is the rendered trees of some roots.
type forest []*root

// conflictsWithin are those within each tree.
func (f forest) conflictsWithin() (conflicts []tree.Conflict) {
	for _, r := range f {
		conflicts = append(conflicts, r.rendering.Conflicts...)
	}
	return conflicts
}

// conflictsBetween are those between the trees, where nothing is shared.
func (f forest) conflictsBetween() (conflicts []tree.Conflict) {
	first := map[object.ID]tree.Claim{}
	for _, r := range f {
		var claims []tree.Claim
		for _, node := range r.rendering.Nodes {
			claims = append(claims, node.Claim())
		}
		claims[0].File = r.manifest.Origin.String()
		for _, obj := range r.rendering.Objects {
			claims = append(claims, obj.Claim())
		}
		for i, claim := range claims {
			other, isTaken := first[claim.ID]
			if !isTaken {
				continue
			}
			conflicts = append(conflicts, tree.Conflict{First: other, Second: claim})
			if i == 0 {
				// Two roots of one name are meant for two clusters, or else cause all their other conflicts.
				break
			}
		}
		for _, claim := range slices.Backward(claims) {
			first[claim.ID] = claim
		}
	}
	return conflicts
}

// warnings leaves out those of one code, which may be "".
func (f forest) warnings(except warncode.Code) []report.Item {
	var items []report.Item
	for _, r := range f {
		for _, warning := range r.rendering.Warnings {
			if warning.Code == except {
				continue
			}
			code, detail := warning.Code.Refine(warning.Detail)
			text := code.Label(code.Summary()) + ": " + strings.ReplaceAll(detail, "\n", " ")
			items = append(items, report.Item{Subject: warning.Path, Text: object.WithoutHashes(text)})
		}
		for _, skipped := range r.rendering.Skipped {
			text := "A file is skipped: " + skipped.Cause.Error()
			items = append(items, report.Item{Subject: skipped.Path, Text: text})
		}
	}
	return items
}
