package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

type releaseSpec struct {
	consumerSpec
	ReleaseName     string `json:"releaseName"`
	TargetNamespace string `json:"targetNamespace"`
	Chart           *struct {
		Spec chartSpec `json:"spec"`
	} `json:"chart"`
	ChartRef      *reference      `json:"chartRef"`
	ValuesFrom    []dataReference `json:"valuesFrom"`
	Values        json.RawMessage `json:"values"`
	PostRenderers []struct {
		Kustomize spec.PostRenderer `json:"kustomize"`
	} `json:"postRenderers"`
	PostRenderStrategy string        `json:"postRenderStrategy"`
	Install            releaseAction `json:"install"`
	Upgrade            releaseAction `json:"upgrade"`
	DriftDetection     struct {
		Ignore []ignoreRule `json:"ignore"`
	} `json:"driftDetection"`
}

type releaseAction struct {
	CRDs                    string `json:"crds"`
	DisableSchemaValidation bool   `json:"disableSchemaValidation"`
}

func (r *resolution) helmRelease() error {
	fields, err := specOf[releaseSpec](r.manifest)
	if err != nil {
		return err
	}
	r.consume(fields.consumerSpec)
	r.ignore(fields.DriftDetection.Ignore)
	// An upgrade that names a policy brings the CRDs that the install has skipped.
	skipsCRDs := fields.Install.CRDs == "Skip" && cmp.Or(fields.Upgrade.CRDs, "Skip") == "Skip"
	release := &spec.FluxRelease{
		Name:                 releaseName(r.id.Name, fields),
		Namespace:            cmp.Or(fields.TargetNamespace, r.id.Namespace, "default"),
		Values:               string(fields.Values),
		SkipsHooks:           fields.PostRenderStrategy == "nohooks",
		SkipCRDs:             skipsCRDs,
		SkipSchemaValidation: fields.Install.DisableSchemaValidation || fields.Upgrade.DisableSchemaValidation,
	}
	r.build.Release = release
	r.node.Application.Destination.Namespace = release.Namespace
	for _, renderer := range fields.PostRenderers {
		release.PostRenderers = append(release.PostRenderers, renderer.Kustomize)
	}
	for _, renderer := range object.Maps(object.Map(r.manifest.Object, "spec")["postRenderers"]) {
		r.noteRetired(object.Map(renderer, "kustomize"))
	}

	switch {
	case (fields.Chart == nil) == (fields.ChartRef == nil):
		return hint.With(errors.New("it needs one of chart and chartRef"), "Set exactly one of them.")
	case fields.Chart != nil:
		r.build.Artifact, err = r.chartArtifact(r.id.Namespace, fields.Chart.Spec, nil)
	default:
		r.build.Artifact, err = r.artifact(r.id.Namespace, *fields.ChartRef, nil)
	}
	if err != nil {
		return fmt.Errorf("its chart: %w", err)
	}
	for _, from := range fields.ValuesFrom {
		if err := r.addValues(from); err != nil {
			return fmt.Errorf("valuesFrom: %w", err)
		}
	}
	return nil
}

func releaseName(objectName string, fields releaseSpec) string {
	const longest, kept = 53, 40
	name := objectName
	if fields.TargetNamespace != "" {
		name = fields.TargetNamespace + "-" + name
	}
	name = cmp.Or(fields.ReleaseName, name)
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:kept], sha256.Sum256([]byte(name)))[:longest]
}

// addValues adds an entry of valuesFrom to the release.
func (r *resolution) addValues(from dataReference) error {
	d, err := r.data(from)
	if err != nil {
		return err
	}
	key := cmp.Or(from.ValuesKey, "values.yaml")
	layer := spec.ValuesLayer{Name: key + " of " + name(d.id), TargetPath: from.TargetPath, IsLiteral: from.Literal}
	text, hasKey := d.values[key]
	switch {
	case hasKey:
	case from.Optional && (d.isMissing || !d.hasOtherKeys):
		return nil
	case d.isMissing && !d.isSecret():
		return hint.With(fmt.Errorf("%s %w", name(d.id), ErrNotInTree),
			"Add it to the HelmRelease's namespace, or set optional. A generated name needs a nameReference "+
				"for spec/valuesFrom/name in the kustomization's configurations.")
	case d.hasOtherKeys:
		// A Secret is seldom in git, and one that is missing there is no fault.
		text = object.NotKnown
	default:
		return hint.With(fmt.Errorf("%s has no key %s", d, key), "Correct valuesKey, or set optional.")
	}

	isUnreadable := text == object.NotKnown || from.TargetPath == "" && isPlaceholder.MatchString(text)
	if isUnreadable {
		r.noteUnknownValues(d, key, from.TargetPath)
	}
	switch {
	case from.TargetPath != "":
		layer.Text = r.shown(d, key, text)
	case isUnreadable:
		return nil
	case d.isSecret():
		layer.Text, err = r.maskedValues(d, helm.ValuesText{Name: layer.Name, Data: []byte(text)})
	default:
		layer.Text = text
	}
	r.build.Release.ValuesFrom = append(r.build.Release.ValuesFrom, layer)
	return err
}

func (r *resolution) noteUnknownValues(d data, key, targetPath string) {
	effect := "so the chart is rendered without them"
	if targetPath != "" {
		effect = "so " + targetPath + " shows as " + object.NotKnown
	}
	r.node.Gaps = append(r.node.Gaps, gap.Gap{
		Part: "valuesFrom",
		Reason: fmt.Sprintf("%s: %s takes %s from %s. Its contents cannot be known, %s",
			r.manifest.Origin, name(r.id), key, d, effect),
	})
}

// maskedValues returns a Secret's values with masks for their strings and numbers. Booleans and empty strings stay,
// since they decide which objects a chart renders.
func (r *resolution) maskedValues(d data, text helm.ValuesText) (string, error) {
	values, err := helm.ParseValues(text)
	if err != nil {
		return "", err
	}
	if object.Map(values, "sops")["mac"] != nil {
		delete(values, "sops")
	}
	var mask func(place string, value any) any
	mask = func(place string, value any) any {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				value[key] = mask(place+"."+key, item)
			}
		case []any:
			for i, item := range value {
				value[i] = mask(place+"."+strconv.Itoa(i), item)
			}
		case string, float64:
			return r.shown(d, place, fmt.Sprint(value))
		}
		return value
	}
	return object.Canonical(mask("", map[string]any(values))), nil
}
