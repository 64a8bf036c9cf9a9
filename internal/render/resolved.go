package render

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/chartvalue"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Resolved is what one source has turned out to be. A controller that does not
// detect this by itself has to be told.
type Resolved struct {
	// Source includes the settings of the directory's .argocd-source files.
	Source spec.Source
	// Tool and Revision are empty for a source that renders nothing, or has no repository.
	Tool     Tool
	Revision string
	// ChartName and ChartVersion are those in Chart.yaml.
	ChartName, ChartVersion string
	// ChartDigest stands for the files of a chart that Flux builds again only for a new version. Others have none.
	ChartDigest string
	Release     Release
	// IsUpgrade is the flag that the chart was rendered with. ReadsStage tells that the chart may read it.
	IsUpgrade, ReadsStage bool
	// Values are all the values that override the chart's own, except the sensitive values.
	Values    map[string]any
	Manifests []object.Manifest
	// Unfilled names the objects that have placeholders for argocd-vault-plugin.
	Unfilled []string
	// HasEncryptedValues reports that some of Values are from an encrypted file.
	HasEncryptedValues bool
	// ValueUsage tells which of Values the chart has.
	ValueUsage chartvalue.Usage
	// HasSkipped reports a YAML file that is no manifest.
	HasSkipped bool
}
