package lifecycle

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A first plan has no key for the digest of a masked value, and a plain directory has no revision. A digest without a
// key would let whoever reads the plan guess at the value. So it stays on the machine that has the directory anyway.

// seal is what a plan has read of the masked values in its sources.
type seal struct {
	Salt string `json:"salt"`
	// Plan is the digest of all that the plan has shown, and Values that of what it has masked.
	Plan   string `json:"plan"`
	Values string `json:"values"`
}

// sealable is what a seal is made of. masked is nil if the plan needs no seal.
type sealable struct {
	rendered map[string]string
	masked   []any
}

func sealableOf(prior plan.State, rendering *plan.Rendering, proposal plan.Proposal) sealable {
	if rendering == nil || prior.Memory.Mask.Key != nil {
		return sealable{}
	}
	return sealable{rendered: proposal.Rendered, masked: rendering.UnpinnedSecrets()}
}

func (s sealable) seal(salt string, home record.Home) seal {
	shown := []any{s.rendered}
	if home.Identity == "" {
		// Clusters that cannot be identified share a file.
		shown = append(shown, home.Host)
	}
	return seal{Salt: salt, Plan: object.Digest(shown), Values: object.Digest([]any{salt, s.masked})}
}

// seals are those of the latest plan. An apply that finds none has nothing to compare with.
// It is safe for concurrent use.
type seals struct {
	dir string
	// home holds the record.Home of the provider, once a plan has called locate.
	home atomic.Value
	// earlier holds the seal that each id had before this run's own plan. In an apply that is the reviewed one.
	earlier sync.Map
}

func (s *seals) files() noteFiles[seal] { return noteFiles[seal]{dir: s.dir, topic: "seals"} }

// locateSeals starts each plan, and so comes before each apply too. Only a first plan has to ask the cluster.
func locateSeals(ctx context.Context, s *shared, request PlanRequest) {
	switch memory := request.Prior.State.Memory; {
	case memory.Home.Identity != "":
		s.seals.locate(memory.Home)
	case memory.Mask.Key == nil:
		s.seals.locate(s.homeForNotes(ctx))
	}
}

func (s *seals) locate(home record.Home) { s.home.Store(home) }

func (s *seals) subjectOf(id string) subject {
	home, _ := s.home.Load().(record.Home)
	return subject{id: id, home: home}
}

// note is for each plan of a resource.
func (s *seals) note(id string, planned sealable) {
	of := s.subjectOf(id)
	if earlier, found := s.files().read(of); found {
		s.earlier.LoadOrStore(id, earlier)
	}
	if planned.masked == nil {
		s.files().remove(of)
		return
	}
	s.files().write(of, planned.seal(rand.Text(), of.home))
}

// check is for the apply, and refuses masked values that are not those of the reviewed plan.
func (s *seals) check(id string, applied sealable) error {
	of := s.subjectOf(id)
	stored, _ := s.earlier.Load(id)
	reviewed, _ := stored.(seal)
	now := applied.seal(reviewed.Salt, of.home)
	if applied.masked == nil || now.Plan != reviewed.Plan || now.Values == reviewed.Values {
		s.files().remove(of)
		return nil
	}
	// The same saved plan must not pass at a second attempt.
	s.files().write(of, reviewed)
	return hint.With(errors.New("a masked value in a directory has changed since the plan"),
		"%s If this plan was made elsewhere, delete %s, which an earlier one has left.", planAgain, s.files().dirOf(id))
}
