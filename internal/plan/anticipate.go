package plan

import (
	"context"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Anticipation is a Pin that runs while the cluster is read, on the guess that the record is as state remembers it.
type Anticipation struct {
	run     *Run
	input   Input
	guess   Memory
	pins    Pins
	running sync.WaitGroup
	isUsed  bool
}

// Anticipate starts to pin a resource. Its result has to be closed.
func (r *Run) Anticipate(ctx context.Context, in Input, remembered Memory) *Anticipation {
	a := &Anticipation{run: r, input: in, guess: remembered}
	if remembered.ID != "" {
		a.running.Go(func() { a.pins = r.Pin(ctx, in, remembered) })
	}
	return a
}

// Pin is Run.Pin for the refreshed memory. It renders again only if the guess was wrong.
func (a *Anticipation) Pin(ctx context.Context, refreshed Memory) Pins {
	if a.running.Wait(); a.guess.ID == "" || a.guess.renderDigest() != refreshed.renderDigest() {
		a.Close()
		a.pins = a.run.Pin(ctx, a.input, refreshed)
	}
	a.isUsed = true
	return a.pins
}

// Close keeps a render from a guess that was not confirmed away from the plan.
func (a *Anticipation) Close() {
	if a.running.Wait(); !a.isUsed {
		a.run.drafts.Delete(a.input.ID())
	}
}

// renderDigest leaves out only what Pin is known not to read.
func (m Memory) renderDigest() string {
	m.Pins, m.Applied, m.Managed, m.Fights = Pins{}, "", nil, nil
	return object.Digest(m)
}
