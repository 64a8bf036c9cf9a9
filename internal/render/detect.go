package render

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Tool is what renders a source, named as its block is.
type Tool string

// The tools.
const (
	Helm      Tool = "helm"
	Kustomize Tool = "kustomize"
	Directory Tool = "directory"
	Plugin    Tool = "plugin"
)

// toolOf goes by the source's block, or else by its files.
func toolOf(c checkout) (Tool, error) {
	switch blocks := blocksOf(c.source); {
	case len(blocks) > 1:
		return "", hint.With(fmt.Errorf("%s: the source has settings for %s", c.dir, strings.Join(blocks, " and ")),
			"Keep one of them. Settings in the directory's .argocd-source*.yaml files count too.")
	case c.source.Plugin != nil:
		return "", missingPlugin(c)
	case len(blocks) == 1:
		return Tool(blocks[0]), nil
	}
	kustomizations, err := kustomize.FilesIn(c.files, c.dir)
	if err != nil || len(kustomizations) > 0 {
		return Kustomize, err
	}
	isChart, err := c.files.Exists(path.Join(c.dir, "Chart.yaml"))
	if err != nil || isChart {
		return Helm, err
	}
	return Directory, nil
}

func blocksOf(source spec.Source) []string {
	var blocks []string
	note := func(block Tool, present bool) {
		if present {
			blocks = append(blocks, string(block))
		}
	}
	note(Helm, source.Helm != nil)
	note(Kustomize, source.Kustomize != nil)
	note(Directory, source.Directory != nil)
	note(Plugin, source.Plugin != nil)
	return blocks
}

// withoutEmptyBlocks drops the blocks that set nothing, so that they do not
// decide the tool.
func withoutEmptyBlocks(source spec.Source) spec.Source {
	if !hasProviderSettings(source.Helm) {
		source.Helm = nilIfEmpty(source.Helm)
	}
	if source.Directory != nil {
		directory := *source.Directory
		directory.Jsonnet = nilIfEmpty(directory.Jsonnet)
		source.Directory = nilIfEmpty(&directory)
	}
	source.Kustomize = nilIfEmpty(source.Kustomize)
	source.Plugin = nilIfEmpty(source.Plugin)
	return source
}

func nilIfEmpty[T any](block *T) *T {
	if text, err := json.Marshal(block); err == nil && string(text) == "{}" {
		return nil
	}
	return block
}

func orEmpty[T any](block *T) T {
	if block == nil {
		block = new(T)
	}
	return *block
}
