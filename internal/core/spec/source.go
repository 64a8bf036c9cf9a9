package spec

import (
	"encoding/json"
	"strings"
)

// Source is one place that objects come from.
type Source struct {
	RepoURL        string `json:"repoURL,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
	// TagPrefix limits a version or a range to the git tags that start with it. See GitRevision.
	TagPrefix string `json:"tagPrefix,omitempty"`
	// Path is "." for the repository's root. Without a path or a chart, a
	// source renders nothing and only lends its files through Ref.
	Path  string `json:"path,omitempty"`
	Chart string `json:"chart,omitempty"`
	Ref   string `json:"ref,omitempty"`

	Helm      *Helm      `json:"helm,omitempty"`
	Kustomize *Kustomize `json:"kustomize,omitempty"`
	Directory *Directory `json:"directory,omitempty"`
	Plugin    *Plugin    `json:"plugin,omitempty"`

	// Objects is YAML from the configuration, in place of a repository. It has
	// no JSON name, so that no file in a repository can set it.
	Objects []string `json:"-"`
}

// OCIScheme starts the URL of a registry.
const OCIScheme = "oci://"

// IsOCI reports whether RepoURL has the scheme of a registry, in any letter case.
func (s Source) IsOCI() bool { return strings.HasPrefix(strings.ToLower(s.RepoURL), OCIScheme) }

// Helm holds the inputs of a chart.
type Helm struct {
	ReleaseName             string              `json:"releaseName,omitempty"`
	Namespace               string              `json:"namespace,omitempty"`
	ValueFiles              []string            `json:"valueFiles,omitempty"`
	IgnoreMissingValueFiles bool                `json:"ignoreMissingValueFiles,omitempty"`
	Values                  string              `json:"values,omitempty"`
	ValuesObject            json.RawMessage     `json:"valuesObject,omitempty"`
	Parameters              []HelmParameter     `json:"parameters,omitempty"`
	FileParameters          []HelmFileParameter `json:"fileParameters,omitempty"`
	SkipCRDs                bool                `json:"skipCrds,omitempty"`
	SkipTests               bool                `json:"skipTests,omitempty"`
	SkipSchemaValidation    bool                `json:"skipSchemaValidation,omitempty"`
	KubeVersion             string              `json:"kubeVersion,omitempty"`
	APIVersions             []string            `json:"apiVersions,omitempty"`

	// ValueLayers are the configuration's YAML documents. They lie over Values
	// and ValuesObject, and later ones win.
	ValueLayers []string `json:"-"`
	// Patches change the chart's output, in place of a post-renderer. A Path is
	// found as a value file is.
	Patches []KustomizePatch `json:"-"`
}

// HelmParameter is one --set, or one --set-string.
type HelmParameter struct {
	Name        string `json:"name"`
	Value       string `json:"value"`
	ForceString bool   `json:"forceString,omitempty"`
}

// HelmFileParameter is one --set-file.
type HelmFileParameter struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// Kustomize holds edits to the top kustomization of a source.
type Kustomize struct {
	NamePrefix                string             `json:"namePrefix,omitempty"`
	NameSuffix                string             `json:"nameSuffix,omitempty"`
	Namespace                 string             `json:"namespace,omitempty"`
	Images                    []string           `json:"images,omitempty"`
	Replicas                  []KustomizeReplica `json:"replicas,omitempty"`
	CommonLabels              map[string]string  `json:"commonLabels,omitempty"`
	ForceCommonLabels         bool               `json:"forceCommonLabels,omitempty"`
	LabelWithoutSelector      bool               `json:"labelWithoutSelector,omitempty"`
	LabelIncludeTemplates     bool               `json:"labelIncludeTemplates,omitempty"`
	CommonAnnotations         map[string]string  `json:"commonAnnotations,omitempty"`
	ForceCommonAnnotations    bool               `json:"forceCommonAnnotations,omitempty"`
	CommonAnnotationsEnvsubst bool               `json:"commonAnnotationsEnvsubst,omitempty"`
	Patches                   []KustomizePatch   `json:"patches,omitempty"`
	Components                []string           `json:"components,omitempty"`
	IgnoreMissingComponents   bool               `json:"ignoreMissingComponents,omitempty"`
	KubeVersion               string             `json:"kubeVersion,omitempty"`
	APIVersions               []string           `json:"apiVersions,omitempty"`
	// Version chooses only among the build options of Argo CD's settings.
	Version string `json:"version,omitempty"`
}

// KustomizeReplica sets a workload's replicas. Argo CD takes the count as a
// number or a string, as json.Number does.
type KustomizeReplica struct {
	Name  string      `json:"name"`
	Count json.Number `json:"count"`
}

// KustomizePatch is an entry of a kustomization's patches.
type KustomizePatch struct {
	Path    string          `json:"path,omitempty"`
	Patch   string          `json:"patch,omitempty"`
	Target  *PatchTarget    `json:"target,omitempty"`
	Options map[string]bool `json:"options,omitempty"`
}

// PatchTarget selects the objects of a patch.
type PatchTarget struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Directory selects the files of a plain directory.
type Directory struct {
	Recurse                bool     `json:"recurse,omitempty"`
	Include                string   `json:"include,omitempty"`
	Exclude                string   `json:"exclude,omitempty"`
	DisableExtensionFilter bool     `json:"disableExtensionFilter,omitempty"`
	Jsonnet                *Jsonnet `json:"jsonnet,omitempty"`
}

// Jsonnet holds the inputs of a directory's .jsonnet files.
type Jsonnet struct {
	ExtVars []JsonnetVariable `json:"extVars,omitempty"`
	TLAs    []JsonnetVariable `json:"tlas,omitempty"`
	Libs    []string          `json:"libs,omitempty"`
}

// JsonnetVariable is a string, or Jsonnet code.
type JsonnetVariable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code,omitempty"`
}
