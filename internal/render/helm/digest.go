package helm

import (
	"bytes"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Digest stands for all that the objects of the chart and its dependencies can come from.
// Call it before Template, which changes the chart.
func (c *Chart) Digest() string {
	var parts []string
	add := func(file *chart.File) {
		parts = append(parts, file.Name, object.DigestText(string(file.Data)))
	}
	readsFiles := c.mayReadFiles()
	eachChart(c.root, func(part *chart.Chart) {
		parts = append(parts, object.Digest(part.Metadata), object.Digest(part.Values))
		for _, file := range part.Templates {
			add(file)
		}
		for _, file := range part.Files {
			if readsFiles || strings.HasPrefix(file.Name, "crds/") {
				add(file)
			}
		}
	})
	return object.Digest(parts)
}

// mayReadFiles looks at every chart, since one may call another's named template, and at values, since tpl runs them.
func (c *Chart) mayReadFiles() (found bool) {
	const files = ".Files"
	eachChart(c.root, func(part *chart.Chart) {
		found = found || strings.Contains(object.Canonical(part.Values), files)
		for _, template := range part.Templates {
			found = found || bytes.Contains(template.Data, []byte(files))
		}
	})
	return found
}
