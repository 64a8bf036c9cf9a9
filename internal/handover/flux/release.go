package flux

import (
	"cmp"
	"encoding/base64"
	"path"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

type releaseSpec struct {
	Interval         string         `json:"interval"`
	ReleaseName      string         `json:"releaseName"`
	TargetNamespace  string         `json:"targetNamespace"`
	StorageNamespace string         `json:"storageNamespace"`
	Chart            *chartTemplate `json:"chart,omitempty"`
	ChartRef         *reference     `json:"chartRef,omitempty"`
	Install          releaseAction  `json:"install"`
	Upgrade          releaseAction  `json:"upgrade"`
	Values           map[string]any `json:"values,omitempty"`
	ValuesFrom       []reference    `json:"valuesFrom,omitempty"`
	PostRenderers    []postRenderer `json:"postRenderers,omitempty"`
	DriftDetection   struct {
		Mode string `json:"mode"`
	} `json:"driftDetection,omitzero"`
}

type chartTemplate struct {
	Spec chartSpec `json:"spec"`
}

type chartSpec struct {
	Chart             string    `json:"chart"`
	Version           string    `json:"version,omitempty"`
	SourceRef         reference `json:"sourceRef"`
	ReconcileStrategy string    `json:"reconcileStrategy,omitempty"`
}

type releaseAction struct {
	CRDs                    string `json:"crds"`
	CreateNamespace         bool   `json:"createNamespace,omitempty"`
	DisableWait             bool   `json:"disableWait,omitempty"`
	DisableSchemaValidation bool   `json:"disableSchemaValidation,omitempty"`
}

type postRenderer struct {
	Kustomize struct {
		Patches []spec.KustomizePatch `json:"patches"`
	} `json:"kustomize"`
}

func helmOptions(resolved render.Resolved) spec.Helm {
	return *cmp.Or(resolved.Source.Helm, &spec.Helm{})
}

func releaseName(node *tree.Node, resolved render.Resolved) string {
	return cmp.Or(helmOptions(resolved).ReleaseName, node.Spec.Name)
}

// helmRelease returns a HelmRelease, and the Secret of its values if it needs one.
func (s fluxSource) helmRelease(from reference) ([]map[string]any, error) {
	options := helmOptions(s.Resolved)
	namespace := s.node.Spec.Destination.DefaultNamespace()
	switch {
	case options.KubeVersion != "" || len(options.APIVersions) > 0:
		return nil, unsupported("helm.kube_version or helm.api_versions", "Flux uses the cluster's: remove them.")
	case cmp.Or(options.Namespace, namespace) != namespace:
		return nil, unsupported("a helm.namespace other than the destination's", "Make the two equal.")
	}
	// While Helm waits, Flux takes no other spec, and so no rollback. The apply does the waiting.
	action := releaseAction{
		CRDs:                    "CreateReplace",
		DisableWait:             !s.automated,
		DisableSchemaValidation: options.SkipSchemaValidation,
	}
	if options.SkipCRDs {
		action.CRDs = "Skip"
	}
	fields := releaseSpec{
		Interval:         defaultInterval,
		ReleaseName:      releaseName(s.node, s.Resolved),
		TargetNamespace:  namespace,
		StorageNamespace: namespace,
		Install:          action,
		Upgrade:          action,
	}
	fields.Install.CreateNamespace = s.node.Spec.Policy.CreateNamespace
	if s.automated && s.node.Spec.Policy.SelfHeal && len(s.node.Spec.IgnoreDifferences) == 0 {
		fields.DriftDetection.Mode = "enabled"
	}
	if err := s.fillChart(&fields, from); err != nil {
		return nil, err
	}
	if len(options.Patches) > 0 {
		var renderer postRenderer
		var err error
		if renderer.Kustomize.Patches, err = inlinePatches(options.Patches); err != nil {
			return nil, err
		}
		fields.PostRenderers = []postRenderer{renderer}
	}
	for obj := range s.objects {
		obj.Release = record.Release{Object: s.name, Name: fields.ReleaseName, Namespace: namespace, Chart: s.ChartName}
	}
	manifests, err := s.fillValues(&fields)
	return append(manifests, newManifest(spec.HelmRelease, s.name, fields)), err
}

func (s fluxSource) fillChart(fields *releaseSpec, from reference) error {
	switch dir := path.Clean(s.Source.Path); {
	case from.Kind == spec.HelmRepository.Kind:
		version := s.revision
		if s.automated {
			version = cmp.Or(s.Source.TargetRevision, "*")
		}
		fields.Chart = &chartTemplate{chartSpec{Chart: s.Source.Chart, Version: version, SourceRef: from}}
	case from.Kind == spec.GitRepository.Kind:
		// By default Flux would pass over a commit that keeps the chart's version.
		fields.Chart = &chartTemplate{chartSpec{Chart: "./" + dir, SourceRef: from, ReconcileStrategy: "Revision"}}
	case dir == ".":
		fields.ChartRef = &from
	default:
		return unsupported("a chart in a directory of an OCI artifact", "Push it as a chart, and name it in chart.")
	}
	return nil
}

func (s fluxSource) fillValues(fields *releaseSpec) ([]map[string]any, error) {
	secret, err := valuesSecret(s.name, s.Resolved, s.env)
	if secret == nil {
		fields.Values = s.Values
		return nil, err
	}
	fields.ValuesFrom = []reference{{Kind: object.Secret.Kind, Name: object.String(secret, "metadata", "name")}}
	return []map[string]any{secret}, nil
}

// valuesSecret returns a Secret with a chart's values, or nil if they may stand in the HelmRelease, which the plan
// shows. Sensitive and encrypted values may not. Nor may those from a repository's files, since they may be bound
// for a Secret.
func valuesSecret(release string, resolved render.Resolved, env translation.Environment) (map[string]any, error) {
	sensitive, err := helm.Values(resolved.Values).SensitiveLayer(env.SensitiveValues(), env.SensitiveParameters())
	if err != nil {
		return nil, err
	}
	options := helmOptions(resolved)
	if len(sensitive)+len(options.ValueFiles)+len(options.FileParameters) == 0 && !resolved.HasEncryptedValues {
		return nil, nil
	}
	values, err := helm.Values(resolved.Values).Under(sensitive)
	if err != nil {
		return nil, err
	}
	// Flux reads the values as YAML, which lacks some of JSON's escapes.
	text, err := yaml.JSONToYAML([]byte(object.Canonical(values)))
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"apiVersion": "v1", "kind": object.Secret.Kind, "metadata": map[string]any{"name": release + "-values"},
		"data": map[string]any{"values.yaml": base64.StdEncoding.EncodeToString(text)},
	}, nil
}
