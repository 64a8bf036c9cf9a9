package lifecycle

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A seal lets a first apply notice that a masked value in a local directory has changed since the plan. Such a
// directory has no revision, and a first plan has no key for the value's digest. A digest without a key would let
// whoever reads the plan guess at the value, so the seal is a file on the machine that has the directory anyway.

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
	// earlier holds the seal that each id had before this run's own plan. In an apply that is the reviewed one.
	earlier sync.Map
}

func (s *seals) files() noteFiles[seal] { return noteFiles[seal]{dir: s.dir, topic: "seals"} }

// sealSubject returns the subject of a resource's seal, which is the same for a plan and its apply.
// It asks the cluster only if the prior state does not identify it, as in a first plan.
func (s *shared) sealSubject(ctx context.Context, id string, prior Instance) subject {
	if home := prior.State.Memory.Home; home.Identity != "" {
		return subject{id: id, home: home}
	}
	return s.subjectOf(ctx, id)
}

// note replaces a resource's seal by that of a new plan. Every plan of the resource has to call it.
func (s *seals) note(of subject, planned sealable) {
	if earlier, found := s.files().read(of); found {
		s.earlier.LoadOrStore(of.id, earlier)
	}
	if planned.masked == nil {
		s.files().remove(of)
		return
	}
	s.files().write(of, planned.seal(rand.Text(), of.home))
}

// check is for the apply, and refuses masked values that are not those of the reviewed plan.
func (s *seals) check(of subject, applied sealable) error {
	stored, _ := s.earlier.Load(of.id)
	reviewed, _ := stored.(seal)
	now := applied.seal(reviewed.Salt, of.home)
	if applied.masked == nil || now.Plan != reviewed.Plan || now.Values == reviewed.Values {
		s.files().remove(of)
		return nil
	}
	// The same saved plan must not pass at a second attempt.
	s.files().write(of, reviewed)
	return hint.With(errors.New("a masked value in a directory has changed since the plan"),
		"%s If this plan was made elsewhere, delete %s, which an earlier one has left.", planAgain, s.files().dirOf(of.id))
}
