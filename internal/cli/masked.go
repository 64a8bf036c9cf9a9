package cli

import (
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// maskedPrinter prints both sides under one mask, whose key is made here and thrown away.
type maskedPrinter struct {
	display plan.Display
	mask    object.Mask
	// tag matches the mask of a value that the base does not have.
	tag *regexp.Regexp
}

func newMaskedPrinter(base forest, display plan.Display) *maskedPrinter {
	var known []*tree.Tree
	for _, r := range base {
		known = append(known, r.rendering.Tree)
	}
	manifests := hidden.ManifestsOf(known...)
	for _, r := range base {
		for _, manifest := range r.outsideItsTree() {
			manifests[""] = append(manifests[""], manifest.Unstructured)
		}
	}
	return &maskedPrinter{
		display: display,
		mask:    object.NewMask(manifests),
		tag:     regexp.MustCompile(`\(sensitive [0-9a-f]{16}\)`),
	}
}

// print returns a root's rendered map, with the root's own manifests in it.
func (p *maskedPrinter) print(r *root) (map[string]string, error) {
	if r == nil {
		return nil, nil
	}
	rendered, err := plan.ShowMasked(r.rendering.Tree, p.display, p.mask)
	if err != nil {
		return nil, err
	}
	for _, manifest := range r.outsideItsTree() {
		own := manifest.DeepCopy()
		p.mask.Conceal("", own)
		rendered[object.IDOf(r.cluster(), own).Key(r.Name())] = object.Printable(own.Object)
	}
	// A digest would differ in every run, and say no more.
	return report.ReplaceEntries(rendered, func(text string) string {
		return strings.ReplaceAll(p.tag.ReplaceAllLiteralString(text, object.NewValue), newSecretMask, object.NewValue)
	}), nil
}
