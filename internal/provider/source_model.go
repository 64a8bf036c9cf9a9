package provider

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

type sourceModel struct {
	RepoURL        string          `tfsdk:"repo_url"`
	TargetRevision string          `tfsdk:"target_revision"`
	Path           string          `tfsdk:"path"`
	Chart          string          `tfsdk:"chart"`
	Ref            string          `tfsdk:"ref"`
	Objects        []string        `tfsdk:"objects"`
	Helm           *helmModel      `tfsdk:"helm"`
	Kustomize      *kustomizeModel `tfsdk:"kustomize"`
	Directory      *directoryModel `tfsdk:"directory"`
}

func (m sourceModel) spec() spec.Source {
	source := spec.Source{
		RepoURL: m.RepoURL, TargetRevision: m.TargetRevision, Path: m.Path, Chart: m.Chart, Ref: m.Ref, Objects: m.Objects,
		Helm: m.Helm.spec(), Kustomize: m.Kustomize.spec(), Directory: m.Directory.spec(),
	}
	namesContent := m.Path != "" || m.Chart != "" || m.Ref != ""
	if m.RepoURL != "" && !namesContent {
		source.Path = "."
	}
	return source
}

type helmModel struct {
	ReleaseName             string               `tfsdk:"release_name"`
	Namespace               string               `tfsdk:"namespace"`
	ValueFiles              []string             `tfsdk:"value_files"`
	IgnoreMissingValueFiles bool                 `tfsdk:"ignore_missing_value_files"`
	Values                  []string             `tfsdk:"values"`
	Parameters              map[string]string    `tfsdk:"parameters"`
	StringParameters        map[string]string    `tfsdk:"string_parameters"`
	FileParameters          []fileParameterModel `tfsdk:"file_parameters"`
	SkipCRDs                bool                 `tfsdk:"skip_crds"`
	Patches                 []patchModel         `tfsdk:"patches"`
	SkipSchemaValidation    bool                 `tfsdk:"skip_schema_validation"`
	KubeVersion             string               `tfsdk:"kube_version"`
	APIVersions             []string             `tfsdk:"api_versions"`
}

type fileParameterModel struct {
	Name string `tfsdk:"name"`
	Path string `tfsdk:"path"`
}

func (m fileParameterModel) spec() spec.HelmFileParameter { return spec.HelmFileParameter(m) }

func (m *helmModel) spec() *spec.Helm {
	if m == nil {
		return nil
	}
	return &spec.Helm{
		ReleaseName:             m.ReleaseName,
		Namespace:               m.Namespace,
		ValueFiles:              m.ValueFiles,
		IgnoreMissingValueFiles: m.IgnoreMissingValueFiles,
		ValueLayers:             m.Values,
		Parameters:              slices.Concat(helmParameters(m.Parameters, false), helmParameters(m.StringParameters, true)),
		FileParameters:          convert(m.FileParameters, fileParameterModel.spec),
		SkipCRDs:                m.SkipCRDs,
		Patches:                 convert(m.Patches, patchModel.spec),
		SkipSchemaValidation:    m.SkipSchemaValidation,
		KubeVersion:             m.KubeVersion,
		APIVersions:             m.APIVersions,
	}
}

func helmParameters(values map[string]string, forceString bool) []spec.HelmParameter {
	return convert(slices.Sorted(maps.Keys(values)), func(name string) spec.HelmParameter {
		return spec.HelmParameter{Name: name, Value: values[name], ForceString: forceString}
	})
}

type kustomizeModel struct {
	NamePrefix                string            `tfsdk:"name_prefix"`
	NameSuffix                string            `tfsdk:"name_suffix"`
	Namespace                 string            `tfsdk:"namespace"`
	Images                    []string          `tfsdk:"images"`
	Replicas                  []replicaModel    `tfsdk:"replicas"`
	CommonLabels              map[string]string `tfsdk:"common_labels"`
	ForceCommonLabels         bool              `tfsdk:"force_common_labels"`
	LabelWithoutSelector      bool              `tfsdk:"label_without_selector"`
	LabelIncludeTemplates     bool              `tfsdk:"label_include_templates"`
	CommonAnnotations         map[string]string `tfsdk:"common_annotations"`
	ForceCommonAnnotations    bool              `tfsdk:"force_common_annotations"`
	CommonAnnotationsEnvsubst bool              `tfsdk:"common_annotations_envsubst"`
	Patches                   []patchModel      `tfsdk:"patches"`
	Components                []string          `tfsdk:"components"`
	IgnoreMissingComponents   bool              `tfsdk:"ignore_missing_components"`
	KubeVersion               string            `tfsdk:"kube_version"`
	APIVersions               []string          `tfsdk:"api_versions"`
}

type replicaModel struct {
	Name  string `tfsdk:"name"`
	Count int64  `tfsdk:"count"`
}

func (m replicaModel) spec() spec.KustomizeReplica {
	return spec.KustomizeReplica{Name: m.Name, Count: json.Number(strconv.FormatInt(m.Count, 10))}
}

type patchModel struct {
	Path    string            `tfsdk:"path"`
	Patch   string            `tfsdk:"patch"`
	Target  *patchTargetModel `tfsdk:"target"`
	Options map[string]bool   `tfsdk:"options"`
}

func (m patchModel) spec() spec.KustomizePatch {
	return spec.KustomizePatch{Path: m.Path, Patch: m.Patch, Target: (*spec.PatchTarget)(m.Target), Options: m.Options}
}

type patchTargetModel struct {
	Group              string `tfsdk:"group"`
	Version            string `tfsdk:"version"`
	Kind               string `tfsdk:"kind"`
	Name               string `tfsdk:"name"`
	Namespace          string `tfsdk:"namespace"`
	LabelSelector      string `tfsdk:"label_selector"`
	AnnotationSelector string `tfsdk:"annotation_selector"`
}

func (m *kustomizeModel) spec() *spec.Kustomize {
	if m == nil {
		return nil
	}
	return &spec.Kustomize{
		NamePrefix:                m.NamePrefix,
		NameSuffix:                m.NameSuffix,
		Namespace:                 m.Namespace,
		Images:                    m.Images,
		Replicas:                  convert(m.Replicas, replicaModel.spec),
		CommonLabels:              m.CommonLabels,
		ForceCommonLabels:         m.ForceCommonLabels,
		LabelWithoutSelector:      m.LabelWithoutSelector,
		LabelIncludeTemplates:     m.LabelIncludeTemplates,
		CommonAnnotations:         m.CommonAnnotations,
		ForceCommonAnnotations:    m.ForceCommonAnnotations,
		CommonAnnotationsEnvsubst: m.CommonAnnotationsEnvsubst,
		Patches:                   convert(m.Patches, patchModel.spec),
		Components:                m.Components,
		IgnoreMissingComponents:   m.IgnoreMissingComponents,
		KubeVersion:               m.KubeVersion,
		APIVersions:               m.APIVersions,
	}
}

type directoryModel struct {
	Recurse bool          `tfsdk:"recurse"`
	Include string        `tfsdk:"include"`
	Exclude string        `tfsdk:"exclude"`
	Jsonnet *jsonnetModel `tfsdk:"jsonnet"`
}

type jsonnetModel struct {
	ExtVars []jsonnetVariableModel `tfsdk:"ext_vars"`
	TLAs    []jsonnetVariableModel `tfsdk:"tlas"`
	Libs    []string               `tfsdk:"libs"`
}

type jsonnetVariableModel struct {
	Name  string `tfsdk:"name"`
	Value string `tfsdk:"value"`
	Code  bool   `tfsdk:"code"`
}

func (m *directoryModel) spec() *spec.Directory {
	if m == nil {
		return nil
	}
	directory := &spec.Directory{Recurse: m.Recurse, Include: m.Include, Exclude: m.Exclude}
	if m.Jsonnet != nil {
		variable := func(v jsonnetVariableModel) spec.JsonnetVariable { return spec.JsonnetVariable(v) }
		directory.Jsonnet = &spec.Jsonnet{
			ExtVars: convert(m.Jsonnet.ExtVars, variable), TLAs: convert(m.Jsonnet.TLAs, variable), Libs: m.Jsonnet.Libs,
		}
	}
	return directory
}
