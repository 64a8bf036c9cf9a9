package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// inflateCharts replaces k's helmCharts with files of their objects.
func (b *builder) inflateCharts(ctx context.Context, k *kustomization) error {
	for _, entry := range k.HelmCharts {
		b.usesCharts = true
		text, err := b.inflate(ctx, k, entry)
		if err != nil {
			return k.errorAt(entry.Name, fmt.Errorf("chart %s: %w", entry.Name, err))
		}
		k.Resources = append(k.Resources, b.generate(k, "chart", text))
	}
	k.HelmCharts = nil
	return nil
}

func (b *builder) inflate(ctx context.Context, k *kustomization, entry types.HelmChart) ([]byte, error) {
	if strings.Contains(entry.NameTemplate, "{{") {
		return nil, hint.With(errors.New("a nameTemplate with template code is not supported"), "Set releaseName instead.")
	}
	found, err := b.findChart(ctx, k, entry)
	if err != nil {
		return nil, err
	}
	chart, err := helm.Load(ctx, found.files, found.dir, b.options.Pull)
	if err != nil {
		return nil, err
	}
	values, err := k.chartValues(ctx, entry, found, b.options.SOPS)
	if err != nil {
		return nil, err
	}
	output, err := chart.Template(ctx, b.options.Host, helm.Release{
		Name:      cmp.Or(entry.ReleaseName, entry.NameTemplate, "release-name"),
		Namespace: cmp.Or(entry.Namespace, k.Namespace, k.inheritedNamespace(), "default"),
		Values:    values,
		Cluster:   b.options.Cluster.With(entry.KubeVersion, entry.ApiVersions),
		Version:   b.options.HelmVersion,
		SkipCRDs:  !entry.IncludeCRDs,
		SkipTests: entry.SkipTests,
		SkipHooks: entry.SkipHooks,

		HasEncryptedValues: b.options.SOPS.GavePlaceholders(),
	})
	if err != nil {
		return nil, err
	}
	b.output.Warnings = append(b.output.Warnings, output.Warnings...)
	b.output.UsedCapabilities = b.output.UsedCapabilities || output.UsedCapabilities
	b.output.Generated = b.output.Generated || output.Generated

	documents := make([][]byte, len(output.Manifests))
	for i, manifest := range output.Manifests {
		markAsChartOutput(manifest.Object)
		documents[i] = []byte(object.Canonical(manifest.Object))
	}
	text, err := yamlStream(documents)
	if err != nil {
		return nil, hint.With(errors.New("its output holds a character that YAML cannot carry"),
			"Encode binary data with b64enc.")
	}
	return text, nil
}

// markAsChartOutput sets the annotation by which the library's namespace
// transformer knows a chart's objects. The library removes it again.
func markAsChartOutput(fields map[string]any) {
	metadata, ok := fields["metadata"].(map[string]any)
	if !ok {
		return
	}
	annotations, ok := metadata["annotations"].(map[string]any)
	if !ok {
		annotations = map[string]any{}
		metadata["annotations"] = annotations
	}
	annotations[konfig.HelmGeneratedAnnotation] = "true"
}

func (k *kustomization) chartValues(
	ctx context.Context, entry types.HelmChart, chart foundChart, opener *sops.Opener,
) (helm.Values, error) {
	base, err := k.baseValues(entry, chart)
	if err == nil {
		base.Data, err = opener.Open(sops.HelmValues, base.Name, base.Data)
	}
	if err != nil {
		return nil, err
	}
	if len(entry.ValuesInline) > 0 {
		if base, err = withInlineValues(ctx, base, entry); err != nil {
			return nil, err
		}
	}
	texts := []helm.ValuesText{base}
	for _, file := range entry.AdditionalValuesFiles {
		text, err := k.valuesFile(file, chart)
		if err == nil {
			text.Data, err = opener.Open(sops.HelmValues, text.Name, text.Data)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return helm.ParseValues(texts...)
}

// baseValues are those of valuesFile, or else the chart's own.
func (k *kustomization) baseValues(entry types.HelmChart, chart foundChart) (helm.ValuesText, error) {
	if entry.ValuesFile != "" {
		return k.valuesFile(entry.ValuesFile, chart)
	}
	file := path.Join(chart.dir, "values.yaml")
	data, err := chart.files.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return helm.ValuesText{Name: chart.files.Name(file), Data: data}, err
}

func (k *kustomization) valuesFile(entry string, chart foundChart) (helm.ValuesText, error) {
	if file, inChart := strings.CutPrefix(path.Clean(entry), chart.pulledTo+"/"); inChart && chart.pulledTo != "" {
		data, err := chart.files.Read(file)
		return helm.ValuesText{Name: chart.files.Name(file), Data: data}, hint.With(err, pathHint)
	}
	data, err := k.read(entry)
	return helm.ValuesText{Name: k.nameOf(entry), Data: data}, err
}

// withInlineValues merges as Kustomize does, which is not as Helm does: a null
// removes the key from the file, and so leaves the chart's default.
func withInlineValues(ctx context.Context, base helm.ValuesText, entry types.HelmChart) (helm.ValuesText, error) {
	fromFile, err := helm.ParseValues(base)
	if err != nil {
		return base, err
	}
	var weak, strong map[string]any
	switch entry.ValuesMerge {
	case "", "override":
		weak, strong = fromFile, entry.ValuesInline
	case "merge":
		weak, strong = entry.ValuesInline, fromFile
	case "replace":
		return helm.ValuesText{Name: "valuesInline", Data: []byte(object.Canonical(entry.ValuesInline))}, nil
	default:
		return base, hint.With(fmt.Errorf("valuesMerge is %q", entry.ValuesMerge), "Set it to override, merge or replace.")
	}
	task := &mergeTask{Strong: object.Canonical(strong), Weak: object.Canonical(weak)}
	merged, err := workers.Run(ctx, order{Merge: task}, nil)
	switch {
	case err != nil:
		return base, fmt.Errorf("valuesInline: %w", err)
	case merged.Failure != "":
		return base, hint.With(fmt.Errorf("valuesInline cannot be merged with %s: %s",
			base.Name, withoutContents(merged.Failure)),
			"Give each key the same type in both, or set valuesMerge to replace.")
	}
	return helm.ValuesText{Name: base.Name, Data: merged.Documents[0]}, nil
}
