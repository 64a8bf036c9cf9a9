package lifecycle

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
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

func (s sealable) seal(salt string) seal {
	return seal{Salt: salt, Plan: object.Digest(s.rendered), Values: object.Digest([]any{salt, s.masked})}
}

// seals are files, one for each id, that the latest plan has written. It is safe for concurrent use.
// Errors are dropped: an apply that finds no seal has nothing to compare with.
type seals struct {
	dir string
	// earlier holds the seal that each file had before this run's own plan. In an apply that is the reviewed one.
	earlier sync.Map
}

func (s *seals) path(id string) string { return filepath.Join(s.dir, "seals", owner.Hash(id)) }

// note is for each plan of a resource.
func (s *seals) note(id string, planned sealable) {
	if s.dir == "" {
		return
	}
	packed, _ := os.ReadFile(s.path(id))
	if found, err := compact.Unmarshal[seal](packed); len(packed) > 0 && err == nil {
		s.earlier.LoadOrStore(id, found)
	}
	if planned.masked == nil {
		_ = os.Remove(s.path(id))
		return
	}
	s.write(id, planned.seal(rand.Text()))
}

func (s *seals) write(id string, sealed seal) {
	if packed, err := compact.Marshal(sealed); err == nil {
		_ = os.MkdirAll(filepath.Dir(s.path(id)), 0o755)
		_ = os.WriteFile(s.path(id), packed, 0o600)
	}
}

// check is for the apply, and refuses masked values that are not those of the reviewed plan.
func (s *seals) check(id string, applied sealable) error {
	if s.dir == "" {
		return nil
	}
	stored, _ := s.earlier.Load(id)
	reviewed, _ := stored.(seal)
	now := applied.seal(reviewed.Salt)
	if applied.masked == nil || now.Plan != reviewed.Plan || now.Values == reviewed.Values {
		_ = os.Remove(s.path(id))
		return nil
	}
	// The same saved plan must not pass at a second attempt.
	s.write(id, reviewed)
	return hint.With(errors.New("a masked value in a directory has changed since the plan"), planAgain)
}
