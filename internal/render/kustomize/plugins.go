package kustomize

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// pluginFiles has every field by which a built-in plugin loads a file.
type pluginFiles struct {
	types.KvPairSources `json:",inline"`

	Path           string                      `json:"path"`
	Paths          []types.PatchStrategicMerge `json:"paths"`
	Replacements   []types.ReplacementField    `json:"replacements"`
	TargetFilePath string                      `json:"targetFilePath"`
}

// includePlugins is include for generators, transformers and validators, whose
// configurations name files of their own.
func (b *builder) includePlugins(ctx context.Context, k *kustomization, entry string) (string, error) {
	if isInline(entry) && !looksRemote(entry) {
		const name = "the inline configuration"
		if rest, err := b.withoutKSOPS(k, name, []byte(entry)); err != nil || rest != "" {
			return rest, err
		}
		return entry, k.checkPlugins(name, []byte(entry))
	}
	entry, err := b.include(ctx, k, entry)
	if err != nil {
		return "", err
	}
	target, isDir, err := b.workspace.resolve(path.Join(k.workspaceDir(), entry))
	if err != nil {
		return "", err
	}
	var text []byte
	if isDir {
		text, err = b.buildPlugins(ctx, k, target)
	} else {
		text, err = b.workspace.ReadFile(target)
	}
	if err != nil {
		return "", err
	}
	name := b.workspace.withRepositoryPaths(target)
	if rest, err := b.withoutKSOPS(k, name, text); err != nil || rest != "" {
		return rest, err
	}
	if err := k.checkPlugins(name, text); err != nil {
		return "", err
	}
	if isDir {
		return b.generate(k, "plugins", text), nil
	}
	b.workspace.overlay[target] = text
	return entry, nil
}

// buildPlugins builds a directory of configurations ahead of the library, since
// its patches can put any path in them.
func (b *builder) buildPlugins(ctx context.Context, k *kustomization, dir string) ([]byte, error) {
	wrapper, err := yaml.Marshal(types.Kustomization{
		Resources: []string{".." + dir},
		// A build drops what is marked as local, as configurations often are.
		CommonAnnotations: map[string]string{konfig.IgnoredByKustomizeAnnotation: "false"},
	})
	if err != nil {
		return nil, err
	}
	wrapperDir := fmt.Sprintf("/.plugins%d", len(b.workspace.overlay))
	b.workspace.overlay[path.Join(wrapperDir, generatedKustomization)] = wrapper
	documents, err := b.run(ctx, k, wrapperDir, krusty.ReorderOptionNone)
	if err != nil {
		return nil, nestedError{err}
	}
	return yamlStream(documents)
}

// checkPlugins reads configurations with the library's own parser, so that both
// see the same paths.
func (k *kustomization) checkPlugins(name string, text []byte) error {
	const next = "Each configuration needs apiVersion: builtin, a kind and a metadata.name."
	configurations, err := parseResources(text)
	if err != nil {
		if _, err := object.Decode(name, text); err != nil {
			return err
		}
		return hint.With(fmt.Errorf("%s: %s", name, withoutContents(err.Error())), next)
	}
	for _, configuration := range configurations {
		if err := k.checkPlugin(configuration); err != nil {
			return hint.With(fmt.Errorf("%s: %s %s: %w", name, configuration.GetKind(), configuration.GetName(), err), next)
		}
	}
	return nil
}

func (k *kustomization) checkPlugin(configuration *resource.Resource) error {
	if configuration.GetApiVersion() != konfig.BuiltinPluginApiVersion {
		return hint.With(errors.New("it is a plugin or a function, and the provider runs no programs"),
			"Commit its output as plain manifests, or use one of Kustomize's built-in generators and transformers.")
	}
	if configuration.GetKind() == "HelmChartInflationGenerator" {
		return hint.With(errors.New("a chart in a generator's configuration is not supported"),
			"List the chart under helmCharts in the kustomization.")
	}
	var fields pluginFiles
	text, err := configuration.AsYAML()
	if err == nil {
		err = yaml.Unmarshal(text, &fields)
	}
	if err != nil {
		return errors.New(withoutContents(strings.TrimPrefix(err.Error(), "error unmarshaling JSON: while decoding JSON: ")))
	}
	parsed := slices.Concat([]string{fields.Path, fields.TargetFilePath},
		patchFiles(fields.Paths), replacementFiles(fields.Replacements), fields.EnvSources)
	for _, entry := range withoutEmpty(parsed) {
		if err := k.checkText(entry); err != nil {
			return err
		}
	}
	for _, entry := range withoutEmpty(generatorFiles(fields.KvPairSources)) {
		if _, err := k.locateFile(entry); err != nil {
			return err
		}
	}
	return checkInlinePatches(fields.Paths)
}

// checkText refuses a file of which the library might parse only a part.
func (k *kustomization) checkText(entry string) error {
	data, err := k.read(entry)
	if err != nil {
		return err
	}
	_, err = object.ReadText(k.nameOf(entry), data)
	return err
}
