package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/admit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// Environment is what rendering needs from outside the sources.
type Environment interface {
	render.Fetcher
	Capabilities(ctx context.Context, cluster string) (render.Capabilities, error)
}

// Draft is a rendered tree whose objects have no place yet.
type Draft struct {
	nodes []*node
}

// node is one rendered application.
type node struct {
	*Application
	manifests []object.Manifest
	warnings  []Warning
	skipped   []Skipped
}

func (n *node) warn(summary string, details ...string) {
	for _, detail := range details {
		n.warnings = append(n.warnings, Warning{Path: n.Path, Summary: summary, Detail: detail})
	}
}

// Expand renders root.
func Expand(ctx context.Context, root spec.Application, env Environment) (*Draft, error) {
	n := &node{Application: &Application{Path: root.Name, Spec: root}}
	if err := n.render(ctx, env); err != nil {
		return nil, &Error{Path: n.Path, Err: err}
	}
	return &Draft{nodes: []*node{n}}, nil
}

// Definitions returns the kinds that the draft's CRDs add, by cluster.
func (d *Draft) Definitions() map[string][]object.Definition {
	definitions := map[string][]object.Definition{}
	for _, n := range d.nodes {
		definitions[n.Cluster] = append(definitions[n.Cluster], definitionsOf(n.manifests)...)
	}
	return definitions
}

func definitionsOf(manifests []object.Manifest) []object.Definition {
	var definitions []object.Definition
	for _, manifest := range manifests {
		if definition, isCRD := object.DefinitionOf(manifest.Unstructured); isCRD {
			definitions = append(definitions, definition)
		}
	}
	return definitions
}

func (n *node) render(ctx context.Context, env Environment) error {
	if destination := n.Spec.Destination; !destination.IsHome() {
		return hint.With(fmt.Errorf("the destination %s is not a known cluster", cmp.Or(destination.Name, destination.Server)),
			"Leave out the destination's name and server to deploy to the provider's cluster.")
	}
	if err := ignore.Rules(n.Spec.IgnoreDifferences).Validate(); err != nil {
		return hint.With(err, "Correct that entry of ignoreDifferences.")
	}
	capabilities, err := env.Capabilities(ctx, n.Cluster)
	if err != nil {
		return err
	}
	result, err := render.Application(ctx, n.Spec, render.Environment{Fetcher: env, Capabilities: capabilities})
	if err != nil {
		return err
	}
	// A chart that tests for its own CRD must render now as it will once that is installed.
	if extended := withDefinitions(capabilities, definitionsOf(result.Manifests)); result.UsedCapabilities && len(extended.APIVersions) > len(capabilities.APIVersions) {
		first := result
		if result, err = render.Application(ctx, n.Spec, render.Environment{Fetcher: env, Capabilities: extended}); err != nil {
			return err
		}
		result.Manifests = append(missingCRDs(first.Manifests, result.Manifests), result.Manifests...)
	}
	return n.accept(result)
}

func withDefinitions(capabilities render.Capabilities, definitions []object.Definition) render.Capabilities {
	capabilities.APIVersions = slices.Clone(capabilities.APIVersions)
	for _, definition := range definitions {
		for _, name := range definition.APIVersions() {
			if !slices.Contains(capabilities.APIVersions, name) {
				capabilities.APIVersions = append(capabilities.APIVersions, name)
			}
		}
	}
	return capabilities
}

// missingCRDs returns the CRDs that a chart renders only while they are absent.
func missingCRDs(first, second []object.Manifest) []object.Manifest {
	return slices.DeleteFunc(slices.Clone(first), func(crd object.Manifest) bool {
		return object.KindOf(crd.Unstructured) != object.CRD || slices.ContainsFunc(second, func(other object.Manifest) bool {
			return object.KindOf(other.Unstructured) == object.CRD && other.GetName() == crd.GetName()
		})
	})
}

// accept takes the ordinary objects of a render.
func (n *node) accept(result render.Result) error {
	n.warn("Rendering warning", result.Warnings...)
	for _, skipped := range result.Skipped {
		n.skipped = append(n.skipped, Skipped{Path: n.Path, File: skipped.File, Cause: skipped.Cause})
	}
	var hooks []string
	for _, manifest := range result.Manifests {
		switch {
		case object.IsSkipped(manifest.Unstructured):
		case object.IsHook(manifest.Unstructured):
			hooks = append(hooks, fmt.Sprintf("%s %s (%s)", manifest.GetKind(), cmp.Or(manifest.GetName(), manifest.GetGenerateName()), manifest.Origin))
		default:
			n.manifests = append(n.manifests, manifest)
		}
	}
	if len(hooks) > 0 {
		n.warn("Hooks are not run", "These hooks are neither run nor applied:\n"+strings.Join(hooks, "\n"))
	}
	if len(n.manifests) == 0 && !n.Spec.Policy.AllowEmpty {
		return n.emptyError()
	}
	warnings, err := admit.Manifests(n.manifests)
	n.warn("A list repeats a key", warnings...)
	return err
}

func (n *node) emptyError() error {
	message := "the sources render no objects"
	for _, skipped := range n.skipped {
		message += "\nskipped " + skipped.Cause.Error()
	}
	return hint.With(errors.New(message),
		"Check the path, and set directory.recurse if the files are in subdirectories. If the application is meant to be empty, set sync_policy.allow_empty: that prunes all it has.")
}
