package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	Interval        string `json:"interval"`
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

// check refuses what Flux's API refuses, and a render would pass over.
func (s releaseSpec) check() error {
	if (s.Chart == nil) == (s.ChartRef == nil) {
		return hint.With(errors.New("it needs one of chart and chartRef"), "Set exactly one of them.")
	}
	chartKinds := []string{spec.OCIRepository.Kind, spec.HelmChart.Kind, externalArtifact}
	if s.ChartRef != nil && !slices.Contains(chartKinds, s.ChartRef.Kind) {
		return hint.With(fmt.Errorf("chartRef has the kind %q", s.ChartRef.Kind),
			"Write OCIRepository, HelmChart or ExternalArtifact. Name any other source in chart.spec.sourceRef.")
	}
	for _, policy := range []string{s.Install.CRDs, s.Upgrade.CRDs} {
		if !slices.Contains([]string{"", "Skip", "Create", "CreateReplace"}, policy) {
			return hint.With(fmt.Errorf("%q is no policy for crds", policy), "Write Skip, Create or CreateReplace.")
		}
	}
	return nil
}

func (r *resolution) helmRelease() error {
	fields, err := specOf[releaseSpec](r.manifest)
	if err != nil {
		return err
	}
	r.consume(fields.consumerSpec)
	r.ignore(fields.DriftDetection.Ignore)
	if err := fields.check(); err != nil {
		return err
	}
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

	if fields.Chart != nil {
		chart := fields.Chart.Spec
		chart.Interval = cmp.Or(chart.Interval, fields.Interval)
		r.build.Artifact, err = r.chartArtifact(r.id.Namespace, chart, nil)
	} else {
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

	isUnreadable := strings.HasPrefix(text, object.NotKnown) || from.TargetPath == "" && isPlaceholder.MatchString(text)
	if isUnreadable {
		r.noteUnknownValues(d, key, from.TargetPath)
	}
	switch {
	case from.TargetPath != "":
		layer.Text = r.shown(d, key, text)
		if d.isSecret() && !from.Literal && numberOrList.MatchString(text) {
			r.noteMaskedTypes(layer.Name)
		}
	case isUnreadable:
		return nil
	case d.isSecret():
		layer.Text, err = r.maskedValues(d, key, helm.ValuesText{Name: layer.Name, Data: []byte(text)})
	default:
		layer.Text = text
	}
	r.build.Release.ValuesFrom = append(r.build.Release.ValuesFrom, layer)
	return err
}

// numberOrList matches what Helm's --set reads as one of those.
var numberOrList = regexp.MustCompile(`^(0|-?[1-9]\d{0,17}|\{.*\})$`)

// noteMaskedTypes is for a Secret whose masks, which are strings, stand for values of other types.
func (r *resolution) noteMaskedTypes(layer string) {
	r.build.Release.Inexact = layer
	r.node.Gaps = append(r.node.Gaps, gap.Gap{
		Part: "valuesFrom",
		Reason: fmt.Sprintf("%s: %s takes %s. Its numbers and lists are masked as text, "+
			"so what the chart computes from them may differ", r.manifest.Origin, name(r.id), layer),
		Remedy: "Move those that are no secret to a ConfigMap.",
	})
}

func (r *resolution) noteUnknownValues(d data, key, targetPath string) {
	r.build.Release.Inexact = key + " of " + d.String()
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

// maskedValues returns the values under a Secret's key, with masks for their strings and numbers.
func (r *resolution) maskedValues(d data, key string, text helm.ValuesText) (string, error) {
	values, err := helm.ParseValues(text)
	if err != nil {
		return "", err
	}
	if object.Map(values, "sops")["mac"] != nil {
		delete(values, "sops")
	}
	hasNumbers := false
	var mask func(place string, value any) any
	mask = func(place string, value any) any {
		switch value := value.(type) {
		case map[string]any:
			for field, item := range value {
				value[field] = mask(place+"."+field, item)
			}
		case []any:
			for i, item := range value {
				value[i] = mask(place+"."+strconv.Itoa(i), item)
			}
		case string:
			return r.shown(d, place, value)
		case float64:
			hasNumbers = true
			return r.shown(d, place, fmt.Sprint(value))
		}
		return value
	}
	masked := mask(key, map[string]any(values))
	if hasNumbers {
		r.noteMaskedTypes(text.Name)
	}
	return object.Canonical(masked), nil
}
