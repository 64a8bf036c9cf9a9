package tree

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
)

// rendered is the checked output of one application's sources. Nothing changes it.
type rendered struct {
	render.Result
	// hooks are the hooks that run, and unknownHooks those whose annotation names no phase.
	hooks, unknownHooks []object.Manifest
	// repeats are the warnings about lists that repeat a key.
	repeats []string
	// apis is how many APIs the render was told of.
	apis int
	// err is why there is no output.
	err error
}

// holdsFor reports whether a render would give the same with these capabilities.
// A later pass only adds APIs, so their number tells whether they have changed.
func (r *rendered) holdsFor(capabilities render.Capabilities) bool {
	return !r.UsedCapabilities || r.apis == len(capabilities.APIVersions)
}

// renderSources renders an application, unless an earlier pass has and nothing it asked about has changed.
func (e *expander) renderSources(
	ctx context.Context, n *draftNode, capabilities render.Capabilities,
) (*rendered, error) {
	key := n.Path + "@" + n.Cluster + " " + n.Spec.Digest()
	stored, _ := e.renders.Load(key)
	earlier, _ := stored.(*rendered)
	if earlier != nil && earlier.holdsFor(capabilities) {
		return earlier, earlier.err
	}
	result, err := e.env.Render(ctx, n.Node, capabilities)
	if err != nil {
		if earlier == nil {
			// Later passes try again only with other APIs, and not at all for a source that is out of reach.
			failed := &rendered{apis: len(capabilities.APIVersions), err: err}
			failed.UsedCapabilities = !gap.IsUnavailable(err)
			e.renders.Store(key, failed)
		}
		return nil, err
	}
	output := &rendered{Result: result, apis: len(capabilities.APIVersions)}
	output.Manifests = nil
	for _, manifest := range result.Manifests {
		switch n.kind().role(manifest) {
		case applied:
			output.Manifests = append(output.Manifests, manifest)
		case hook:
			output.hooks = append(output.hooks, manifest)
		case unknownHook:
			output.unknownHooks = append(output.unknownHooks, manifest)
		case dropped:
		}
	}
	if output.repeats, err = admit.Manifests(slices.Concat(output.Manifests, output.hooks)); err != nil {
		return nil, err
	}
	if earlier != nil {
		output.Manifests = append(missingCRDs(earlier.Manifests, output.Manifests), output.Manifests...)
	}
	e.renders.Store(key, output)
	return output, nil
}

// missingCRDs returns the CRDs of a first render that a second lacks. Some charts
// render a CRD only while the cluster does not have it.
func missingCRDs(first, second []object.Manifest) []object.Manifest {
	present := map[string]bool{}
	for _, manifest := range second {
		if object.KindOf(manifest.Unstructured) == object.CRD {
			present[manifest.GetName()] = true
		}
	}
	var missing []object.Manifest
	for _, manifest := range first {
		if object.KindOf(manifest.Unstructured) == object.CRD && !present[manifest.GetName()] {
			missing = append(missing, manifest)
		}
	}
	return missing
}
