// Package plan renders a resource at pinned revisions and sets the result against
// what was observed. It knows nothing of Terraform, and writes to no cluster.
package plan

import (
	"context"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Run is what the resources of one Terraform run share.
type Run struct {
	Sources  *source.Store
	Clusters *cluster.Fleet

	arriving arrivals

	lock sync.Mutex
	// drafts holds the last render of each resource. Refresh and plan, and then
	// plan and apply, ask for the same one.
	drafts map[string]*draft
	// handed holds the pins of resources that are being replaced.
	handed map[string]Pins
}

// NewRun returns a run that has done nothing yet.
func NewRun(sources *source.Store, clusters *cluster.Fleet) *Run {
	return &Run{Sources: sources, Clusters: clusters, drafts: map[string]*draft{}, handed: map[string]Pins{}}
}

// Input is the part of a resource's configuration that decides its objects.
type Input struct {
	// ID is "<control namespace>/<name>".
	ID   string
	Root spec.Application
	// KubeVersion replaces the destination's version, and APIVersions add to its APIs.
	KubeVersion string
	APIVersions []string
}

// Digest identifies the input. It covers inline Secrets, so it is stored only where they are.
func (in Input) Digest() string {
	parts := []any{in}
	for _, source := range in.Root.Sources {
		parts = append(parts, source.Objects)
		if source.Helm != nil {
			parts = append(parts, source.Helm.ValueLayers)
		}
	}
	return object.Digest(parts)
}

// Rendering is a tree and the revisions that it was rendered at.
type Rendering struct {
	*tree.Tree
	Pins Pins
	// Revisions holds the commits by "<repo_url>@<target_revision>".
	Revisions map[string]string
	// Pinned reports that no revision was resolved for this render, so that another
	// render from the same pins gives the same revisions.
	Pinned bool
}

type draft struct {
	*tree.Draft
	input string
	*pinner
}

// Render renders a resource, holding to pins for whatever they cover.
func (r *Run) Render(ctx context.Context, in Input, pins Pins) (*Rendering, error) {
	d, err := r.expand(ctx, in, pins)
	if err != nil {
		return nil, err
	}
	r.arriving.announce(d.Definitions())
	placed, err := d.Place(ctx, scopes{run: r, promised: in.APIVersions})
	if err != nil {
		return nil, err
	}
	return &Rendering{Tree: placed, Pins: d.used, Revisions: d.revisions, Pinned: pins.covers(d.used)}, nil
}

// Pin returns what the moving inputs of a resource are now. A source that cannot be
// reached or rendered goes unpinned: refresh and destroy do not need it, and a plan
// that does will report it.
func (r *Run) Pin(ctx context.Context, in Input) Pins {
	d, _ := r.expand(ctx, in, Pins{})
	return d.used
}

// expand returns a draft even with an error, for the pins that it got to.
func (r *Run) expand(ctx context.Context, in Input, pins Pins) (*draft, error) {
	defer r.arriving.busy()()
	digest := in.Digest()
	r.lock.Lock()
	d := r.drafts[in.ID]
	r.lock.Unlock()
	if d != nil && d.input == digest && pins.agreesWith(d.used) {
		return d, nil
	}
	d = &draft{input: digest, pinner: newPinner(r, in, pins)}
	var err error
	if d.Draft, err = tree.Expand(ctx, in.Root, d.pinner); err == nil {
		r.lock.Lock()
		r.drafts[in.ID] = d
		r.lock.Unlock()
	}
	return d, err
}

// HandOn keeps the pins of a replacement for the plan that Terraform makes after it
// has deleted the old instance, which no private state reaches.
func (r *Run) HandOn(id string, pins Pins) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.handed[id] = pins
}

// Handed returns the pins that were handed on for id, if any.
func (r *Run) Handed(id string) Pins {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.handed[id]
}

// ExpectUnknown notes that a resource cannot be rendered before the apply, and so
// may bring kinds that others use.
func (r *Run) ExpectUnknown() { r.arriving.expectUnknown() }
