package spec

import (
	"path"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// FluxBuild is what one of Flux's objects applies, with every reference to another object resolved.
// It has Kustomize, Release, or else Objects.
type FluxBuild struct {
	Artifact  Artifact
	Kustomize *FluxKustomize
	Release   *FluxRelease
	// Objects are those that the Flux Operator makes of a spec, and Patches change them.
	Objects []object.Manifest
	Patches []KustomizePatch

	// Metadata is set on each object, and OriginLabels name the object that applies it.
	Metadata     CommonMetadata
	OriginLabels map[string]string
}

// CommonMetadata is for the top of an object. It reaches no selector and no pod template.
type CommonMetadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// FluxKustomize is the build of a Kustomization.
type FluxKustomize struct {
	FluxEdits
	// Files, if there are any, are built in place of the directory.
	Files []string
	// Decrypts reports that Flux opens the files that are encrypted with SOPS.
	Decrypts bool
	// Variables is nil if nothing is substituted.
	Variables *Variables
}

// FluxEdits are the fields of a Kustomization that decide its build.
type FluxEdits struct {
	Path                    string           `json:"path"`
	TargetNamespace         string           `json:"targetNamespace"`
	NamePrefix              string           `json:"namePrefix"`
	NameSuffix              string           `json:"nameSuffix"`
	Patches                 []KustomizePatch `json:"patches"`
	Images                  []Image          `json:"images"`
	Components              []string         `json:"components"`
	IgnoreMissingComponents bool             `json:"ignoreMissingComponents"`
	BuildMetadata           []string         `json:"buildMetadata"`
}

// Image changes the images of one name.
type Image struct {
	Name    string `json:"name"`
	NewName string `json:"newName"`
	NewTag  string `json:"newTag"`
	Digest  string `json:"digest"`
}

// Variables are those of a Kustomization's postBuild.
type Variables struct {
	Values map[string]string
	// Unread names the references whose keys cannot be known. While there is one, no variable counts as unset.
	Unread []string
	// Made names the others whose values a controller fills in.
	Made []string
	// Overriding names those of Unread that are taken to exist. They may set any variable that is not in Final.
	Overriding []string
	Final      map[string]bool
}

// FluxRelease is the release of a HelmRelease.
type FluxRelease struct {
	Name, Namespace string
	// ValuesFrom come before Values, which is JSON.
	ValuesFrom    []ValuesLayer
	Values        string
	PostRenderers []PostRenderer
	// Inexact names an entry of valuesFrom whose values are left out, or have another type than Flux will find.
	Inexact string
	// SkipsHooks keeps hooks from the post-renderers.
	SkipsHooks           bool
	SkipCRDs             bool
	SkipSchemaValidation bool
}

// ValuesLayer is what an entry of valuesFrom refers to: YAML, or with a TargetPath one value.
type ValuesLayer struct {
	// Name is the reference, for messages.
	Name, Text, TargetPath string
	IsLiteral              bool
}

// PostRenderer changes a chart's output.
type PostRenderer struct {
	Patches []KustomizePatch `json:"patches"`
	Images  []Image          `json:"images"`
}

// Artifact says how Flux comes by the files of a source. One of its fields is set.
type Artifact struct {
	Git       *GitArtifact
	OCI       *OCIArtifact
	Chart     *ChartArtifact
	Generated *GeneratedArtifact
}

// GitArtifact is a GitRepository's.
type GitArtifact struct {
	URL, Revision string
	// Dir is the directory of the repository that stands for the source's root, or empty.
	Dir           string
	Ignore        string
	HasSubmodules bool
	Includes      []Include
	// SparseCheckout has the only directories that are checked out, unless it is empty.
	SparseCheckout []string
	// IsUnderReview reports the repository that a command compares. The commit that a merge will make is not known.
	IsUnderReview bool
}

// Include lays a path of another artifact into a GitRepository's.
type Include struct {
	Artifact Artifact
	From, To string
}

// OCIArtifact is an OCIRepository's.
type OCIArtifact struct {
	URL, Revision string
	// IsTag reports a Revision that names one tag, even if it reads like a range.
	IsTag bool
	// TagFilter is a regular expression for the tags that a range chooses from.
	TagFilter string
	Ignore    string
	// MediaType selects the first layer of that type. If it is empty, the first of all is read.
	MediaType string
	// IsCopied reports a layer that is kept as it is, so that no file is ignored.
	IsCopied bool
}

// ChartArtifact is a HelmChart's: a chart of a Helm repository, or the directory Chart of From.
type ChartArtifact struct {
	RepoURL, Chart, Version string
	From                    *Artifact
	// ValuesFiles take the place of the chart's values.yaml.
	ValuesFiles              []string
	IgnoreMissingValuesFiles bool
	// NamesRevision puts the source's revision into the chart's version.
	NamesRevision bool
	// SpecDigest stands for the HelmChart's spec. Flux builds the chart again whenever that changes.
	SpecDigest string
}

// GeneratedArtifact is an ExternalArtifact, made by the first of the recipes that yields its name.
type GeneratedArtifact struct {
	Name    string
	Recipes []Recipe
}

// Recipe is one entry of an ArtifactGenerator's artifacts.
type Recipe struct {
	Name string     `json:"name"`
	Copy []CopyStep `json:"copy"`
	// PathPattern repeats the recipe for each directory that it matches. Sources are by alias.
	PathPattern string
	Sources     map[string]Artifact
}

// CopyStep copies from "@<alias>/<glob>" to "@artifact/<path>".
type CopyStep struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Exclude  []string `json:"exclude"`
	Strategy string   `json:"strategy"`
	Optional bool     `json:"optional"`
}

// Source returns where the artifact's files come from, as far as a Source can say that.
func (a Artifact) Source() Source {
	switch {
	case a.Git != nil:
		return Source{RepoURL: a.Git.URL, TargetRevision: a.Git.Revision, Path: a.Git.Dir}
	case a.OCI != nil:
		return Source{RepoURL: a.OCI.URL, TargetRevision: a.OCI.Revision}
	case a.Chart != nil && a.Chart.From != nil:
		source := a.Chart.From.Source()
		source.Path = path.Join(source.Path, a.Chart.Chart)
		return source
	case a.Chart != nil:
		return Source{RepoURL: a.Chart.RepoURL, Chart: a.Chart.Chart, TargetRevision: a.Chart.Version}
	}
	return Source{}
}
