package plan

import (
	"context"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// Anticipation pins a resource's sources while a refresh reads the cluster. It guesses that the record is as
// private state remembers it.
type Anticipation struct {
	run     *Run
	input   Input
	guess   Memory
	pins    pin.Pins
	running sync.WaitGroup
	isUsed  bool
}

// DiscoverAhead starts to read the home cluster's APIs, so that a refresh spends no round trips on that alone.
// After a failure, whoever needs the answer asks again and reports the error.
func (r *Run) DiscoverAhead(ctx context.Context) {
	discover := func() {
		if client, err := r.Clusters.Client(ctx, cluster.Home); err == nil {
			_, _ = client.Capabilities(ctx)
		}
	}
	r.discovering.Do(func() { go discover() })
}

// Anticipate starts to pin a resource. The caller has to close the result.
func (r *Run) Anticipate(ctx context.Context, in Input, remembered Memory) *Anticipation {
	a := &Anticipation{run: r, input: in, guess: remembered}
	if remembered.ID != "" {
		a.running.Go(func() { a.pins = r.pinSources(ctx, in, remembered) })
	}
	return a
}

// Pin returns what the moving inputs of the resource are now. It renders again only if the guess was wrong.
func (a *Anticipation) Pin(ctx context.Context, refreshed Memory) pin.Pins {
	a.running.Wait()
	if a.guess.ID == "" || a.guess.renderDigest() != refreshed.renderDigest() {
		a.run.drafts.Delete(a.input.ID())
		a.pins = a.run.pinSources(ctx, a.input, refreshed)
	}
	a.isUsed = true
	return a.pins
}

// Close discards the render of a guess that Pin has not confirmed, so that the plan cannot use it.
func (a *Anticipation) Close() {
	a.running.Wait()
	if !a.isUsed {
		a.run.drafts.Delete(a.input.ID())
	}
}

// renderDigest leaves out only what pinSources is known not to read.
func (m Memory) renderDigest() string {
	m.Pins = pin.Pins{}
	m.Conceals = false
	m.Applied = ""
	m.Managed = nil
	m.Fights = nil
	m.Nested, m.KnowsNested = nil, false
	return object.Digest(m)
}
