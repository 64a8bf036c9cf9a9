package flux

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const externalArtifact = "ExternalArtifact"

// sourceSpec has the fields of a GitRepository, an OCIRepository and a HelmRepository.
type sourceSpec struct {
	URL               string    `json:"url"`
	Ref               sourceRef `json:"ref"`
	Ignore            string    `json:"ignore"`
	RecurseSubmodules bool      `json:"recurseSubmodules"`
	SparseCheckout    []string  `json:"sparseCheckout"`
	Include           []struct {
		Repository reference `json:"repository"`
		FromPath   string    `json:"fromPath"`
		ToPath     string    `json:"toPath"`
	} `json:"include"`
	LayerSelector struct {
		MediaType string `json:"mediaType"`
		Operation string `json:"operation"`
	} `json:"layerSelector"`
}

type sourceRef struct {
	Commit       string `json:"commit"`
	Name         string `json:"name"`
	Tag          string `json:"tag"`
	Semver       string `json:"semver"`
	SemverFilter string `json:"semverFilter"`
	Branch       string `json:"branch"`
	Digest       string `json:"digest"`
}

// gitRevision returns the ref as a source's target revision.
func (ref sourceRef) gitRevision() string {
	tag := ""
	if ref.Tag != "" {
		tag = "refs/tags/" + ref.Tag
	}
	named := strings.TrimPrefix(ref.Name, "refs/heads/")
	return cmp.Or(ref.Commit, named, tag, ref.versionRange(), ref.Branch, "master")
}

// versionRange keeps a range such as 1.2 from passing for the name of a tag.
func (ref sourceRef) versionRange() string {
	if _, err := semver.NewVersion(ref.Semver); err == nil {
		return "=" + ref.Semver
	}
	return ref.Semver
}

// chartSpec is a HelmChart's spec, which is also the template in a HelmRelease.
type chartSpec struct {
	Chart                    string    `json:"chart"`
	Version                  string    `json:"version"`
	SourceRef                reference `json:"sourceRef"`
	ReconcileStrategy        string    `json:"reconcileStrategy"`
	ValuesFiles              []string  `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool      `json:"ignoreMissingValuesFiles"`
	Interval                 string    `json:"interval"`
}

func (r *resolution) sourceID(namespace string, to reference) object.ID {
	return r.idOf(schema.GroupKind{Group: spec.GitRepository.Group, Kind: to.Kind}, namespace, to)
}

// artifact resolves a reference to a source. above holds the sources that lead to it.
func (r *resolution) artifact(namespace string, to reference, above []object.ID) (spec.Artifact, error) {
	id := r.sourceID(namespace, to)
	if slices.Contains(above, id) {
		return spec.Artifact{}, hint.With(fmt.Errorf("a cycle: %s is made from itself", name(id)),
			"Remove one of the references that form the cycle.")
	}
	r.node.Sources = append(r.node.Sources, id)
	if len(r.node.Sources) > limit.FluxSources {
		return spec.Artifact{}, limit.Exceeded("its files come through more than %d sources", limit.FluxSources)
	}
	above = append(slices.Clone(above), id)

	switch id.Kind {
	case spec.GitRepository.Kind, spec.OCIRepository.Kind:
		return r.repositoryArtifact(id, above)
	case spec.HelmChart.Kind:
		fields, err := sourceOf[chartSpec](r, id)
		if err != nil {
			return spec.Artifact{}, err
		}
		return r.chartArtifact(id.Namespace, fields, above)
	case externalArtifact:
		return r.generatedArtifact(id, above)
	case "Bucket":
		return spec.Artifact{}, hint.With(gap.Unavailable(fmt.Errorf("it reads %s, and buckets are not read", name(id))),
			"Only what comes from git, a registry or a Helm repository can be compared.")
	}
	return spec.Artifact{}, hint.With(fmt.Errorf("the kind %q is no source of files", id.Kind),
		"Write GitRepository, OCIRepository, ExternalArtifact or, for a chart, HelmChart.")
}

// findSource looks in the tree, then among the sources that the root brings, and then in the cluster.
func (r *resolution) findSource(id object.ID) (object.Manifest, bool) {
	if manifest, found := r.find(id); found {
		return manifest, true
	}
	if manifest, found := r.Root.source(id); found {
		return manifest, true
	}
	return r.findLive(id, spec.GitRepository.GroupVersion().String())
}

func sourceOf[Spec any](r *resolution, id object.ID) (fields Spec, err error) {
	manifest, found := r.findSource(id)
	if !found {
		return fields, r.missingSource(id)
	}
	if fields, err = specOf[Spec](manifest); err != nil {
		return fields, fmt.Errorf("%s: %s: %w", manifest.Origin, name(id), err)
	}
	return fields, nil
}

func (r *resolution) missingSource(id object.ID) error {
	if !r.IsSettled {
		return ErrWaiting
	}
	return hint.With(fmt.Errorf("%s %w", name(id), ErrNotInTree),
		"Correct the reference's name or namespace, or have a Kustomization apply that source.")
}

func (r *resolution) repositoryArtifact(id object.ID, above []object.ID) (spec.Artifact, error) {
	_, isDeclared := r.findSource(id)
	// Without a root that says so, a source is taken for the tree's own only once nothing has declared it.
	staysUndeclared := r.IsSettled && !isDeclared
	isOwn := r.Root.owns(id) && (r.Root.isFound() || staysUndeclared)
	if isOwn && !isDeclared {
		return spec.Artifact{Git: r.Root.standIn(&spec.GitArtifact{})}, nil
	}
	fields, err := sourceOf[sourceSpec](r, id)
	switch {
	case err != nil:
		return spec.Artifact{}, err
	case fields.URL == "":
		return spec.Artifact{}, hint.With(fmt.Errorf("%s has no url", name(id)), "Set its spec.url.")
	case id.Kind == spec.OCIRepository.Kind && isOwn:
		return spec.Artifact{Git: r.Root.standIn(&spec.GitArtifact{Ignore: fields.Ignore})}, nil
	case id.Kind == spec.OCIRepository.Kind:
		return spec.Artifact{OCI: ociArtifact(fields)}, nil
	}

	git := &spec.GitArtifact{
		URL: fields.URL, Revision: fields.Ref.gitRevision(), Ignore: fields.Ignore,
		HasSubmodules: fields.RecurseSubmodules, SparseCheckout: fields.SparseCheckout,
	}
	for _, include := range fields.Include {
		other, err := r.artifact(id.Namespace, reference{Kind: id.Kind, Name: include.Repository.Name}, above)
		if err != nil {
			return spec.Artifact{}, err
		}
		to := cmp.Or(include.ToPath, include.Repository.Name)
		git.Includes = append(git.Includes, spec.Include{Artifact: other, From: include.FromPath, To: to})
	}
	if isOwn || r.Root.isReadFrom(git) {
		git = r.Root.standIn(git)
	}
	return spec.Artifact{Git: git}, nil
}

func ociArtifact(fields sourceSpec) *spec.OCIArtifact {
	ref := fields.Ref
	oci := &spec.OCIArtifact{
		URL: fields.URL, Revision: cmp.Or(ref.Digest, ref.versionRange(), ref.Tag, "latest"),
		IsTag: ref.Digest == "" && ref.Semver == "", Ignore: fields.Ignore,
		MediaType: fields.LayerSelector.MediaType, IsCopied: fields.LayerSelector.Operation == "copy",
	}
	if ref.Digest == "" && ref.Semver != "" {
		oci.TagFilter = ref.SemverFilter
	}
	return oci
}

func (r *resolution) chartArtifact(namespace string, fields chartSpec, above []object.ID) (spec.Artifact, error) {
	if fields.Chart == "" {
		return spec.Artifact{}, hint.With(errors.New("it has no name"), "Set chart to the chart's name, or its path in git.")
	}
	chart := &spec.ChartArtifact{
		Chart: fields.Chart, ValuesFiles: fields.ValuesFiles, IgnoreMissingValuesFiles: fields.IgnoreMissingValuesFiles,
		NamesRevision: fields.ReconcileStrategy == "Revision", SpecDigest: object.Digest(fields),
	}
	if fields.SourceRef.Kind != spec.HelmRepository.Kind {
		from, err := r.artifact(namespace, fields.SourceRef, above)
		chart.From = &from
		return spec.Artifact{Chart: chart}, err
	}
	id := r.sourceID(namespace, fields.SourceRef)
	r.node.Sources = append(r.node.Sources, id)
	repository, err := sourceOf[sourceSpec](r, id)
	chart.RepoURL = repository.URL
	chart.Version = cmp.Or(fields.Version, "*")
	return spec.Artifact{Chart: chart}, err
}

type generatorSpec struct {
	Sources []struct {
		reference
		Alias string `json:"alias"`
	} `json:"sources"`
	PathPattern string        `json:"pathPattern"`
	Artifacts   []spec.Recipe `json:"artifacts"`
}

// generatedArtifact finds the ArtifactGenerators that may make an ExternalArtifact.
func (r *resolution) generatedArtifact(id object.ID, above []object.ID) (spec.Artifact, error) {
	generated := &spec.GeneratedArtifact{Name: id.Name}
	for _, manifest := range r.Index.list(r.Cluster, generatorKind, id.Namespace) {
		generator, err := specOf[generatorSpec](manifest)
		if err != nil {
			return spec.Artifact{}, fmt.Errorf("%s: the ArtifactGenerator %s: %w", manifest.Origin, manifest.GetName(), err)
		}
		for _, recipe := range generator.Artifacts {
			if !mayYield(recipe.Name, id.Name) {
				continue
			}
			recipe.PathPattern = generator.PathPattern
			if recipe.Sources, err = r.sourcesOf(recipe, generator, above); err != nil {
				return spec.Artifact{}, fmt.Errorf("%s: the ArtifactGenerator %s: %w", manifest.Origin, manifest.GetName(), err)
			}
			generated.Recipes = append(generated.Recipes, recipe)
			r.node.Reads = append(r.node.Reads, object.IDOf(r.Cluster, manifest.Unstructured))
		}
	}
	if len(generated.Recipes) == 0 {
		return spec.Artifact{}, r.missingSource(id)
	}
	return spec.Artifact{Generated: generated}, nil
}

// mayYield reports whether the name of a recipe, which may have captures, can come out as an artifact's.
func mayYield(template, name string) bool {
	if !strings.Contains(template, "{") {
		return template == name
	}
	matches, _ := regexp.MatchString("(?i)^"+artifact.Pattern(template)+"$", name)
	return matches
}

// sourcesOf resolves the sources that a recipe reads, by alias.
func (r *resolution) sourcesOf(
	recipe spec.Recipe, generator generatorSpec, above []object.ID,
) (map[string]spec.Artifact, error) {
	declared := map[string]reference{}
	for _, source := range generator.Sources {
		declared[source.Alias] = source.reference
	}
	paths := []string{recipe.PathPattern}
	for _, step := range recipe.Copy {
		paths = append(paths, step.From)
	}
	sources := map[string]spec.Artifact{}
	for _, from := range paths {
		alias, _ := artifact.SplitAlias(from)
		if _, isResolved := sources[alias]; isResolved || from == "" {
			continue
		}
		to, isDeclared := declared[alias]
		if !isDeclared {
			return nil, hint.With(fmt.Errorf("no source has the alias of %s", from), "Add it to the generator's sources.")
		}
		var err error
		if sources[alias], err = r.artifact(above[len(above)-1].Namespace, to, above); err != nil {
			return nil, err
		}
	}
	return sources, nil
}
